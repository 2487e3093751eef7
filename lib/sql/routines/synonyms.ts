import { lastPart } from "../../model/names.ts";
import { namespaceAfter, qualified } from "../../model/namespace.ts";
import type { Namespace, RoutineLibrary } from "../../model/routine.ts";
import { isChange, type Script } from "../../model/script.ts";
import { withTablesRenamed } from "../renaming.ts";

const MAX_HOPS = 8;

/** The table that a change to `name` lands in. Unlike a routine's, a table's name never means one in another schema. */
function tableBehind(
  name: string,
  namespace: Namespace | undefined,
  library: Pick<RoutineLibrary, "synonyms" | "defaultSchema">,
): string | undefined {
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

/** The script with its changes to synonyms made to their tables. A read of one stays a read of a view. */
export function throughSynonyms(script: Script, library: Pick<RoutineLibrary, "synonyms" | "defaultSchema">): Script {
  let namespace: Namespace | undefined;
  const renamings = script.outline.map(({ writes, use }) => {
    const changed = writes.filter(isChange);
    const names = new Map(changed.map(({ name }) => [name, tableBehind(name, namespace, library)]));
    if (use) namespace = namespaceAfter(namespace, use);
    return [...names.values()].some(Boolean) ? names : undefined;
  });
  return renamings.some(Boolean) ? withTablesRenamed(script, renamings) : script;
}
