import { lastPart } from "../../model/names.ts";
import { namespaceAfter, qualified } from "../../model/namespace.ts";
import type { Namespace, RoutineLibrary } from "../../model/routine.ts";
import { isChange, type Script } from "../../model/script.ts";
import { withTablesRenamed } from "../renaming.ts";

const MAX_HOPS = 8;

type Synonyms = Pick<RoutineLibrary, "synonyms" | "defaultSchema">;

/** The table that a change to `name` lands in. Unlike a routine's, a table's name never means one in another schema. */
function tableBehind(name: string, namespace: Namespace | undefined, library: Synonyms): string | undefined {
  const plain = (table: string): string => table.replace(/^(?:dbo|public)\./, "");
  const inDefault = (table: string): string => plain(qualified(table, { schemas: [library.defaultSchema ?? "dbo"] }));
  let table: string | undefined;
  for (let hops = 0; hops < MAX_HOPS; hops++) {
    const wanted = inDefault(table ?? qualified(name, namespace));
    const synonym = library.synonyms(lastPart(wanted)).find(({ name: own }) => inDefault(own) === wanted);
    if (synonym === undefined) break;
    table = qualified(synonym.text, synonym.namespace);
  }
  return table;
}

/**
 * The script with its changes to synonyms made to their tables. A read of one stays a read of a view, but for a public
 * synonym under a current schema, which no name there could stand for.
 */
export function throughSynonyms(script: Script, library: Synonyms, isDefined: (table: string) => boolean): Script {
  let namespace: Namespace | undefined;
  const behindPublic = (name: string): string | undefined => {
    if (!script.ownSchemaFirst || !namespace?.schemas?.length || name.includes(".")) return undefined;
    const synonym = library.synonyms(name).find(({ isPublic }) => isPublic);
    return synonym && !isDefined(qualified(name, namespace)) ? qualified(synonym.text, synonym.namespace) : undefined;
  };
  const renamings = script.outline.map(({ reads, writes, use }) => {
    const names = new Map(reads.map(({ name }) => [name, behindPublic(name)]));
    for (const { name } of writes.filter(isChange))
      names.set(name, tableBehind(name, namespace, library) ?? behindPublic(name));
    if (use) namespace = namespaceAfter(namespace, use);
    return [...names.values()].some(Boolean) ? names : undefined;
  });
  return renamings.some(Boolean) ? withTablesRenamed(script, renamings) : script;
}
