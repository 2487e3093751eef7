import type { TableMention, Write } from "../../model/script.ts";
import { selectAll, tableSource } from "../lowering.ts";
import type { Block, Parser } from "../parser.ts";

/** A temporary table's definition, and the arm of an IF that it stands in. */
export interface Temporary {
  write: Write;
  block: Block;
  arm: number | undefined;
}

/** What both IF and ELSE create holds the rows of either after END IF, so the first arm's are kept aside till then. */
export function noteTemporary(p: Parser, write: Write): void {
  const { block, reading } = p;
  const { name, line } = write;
  reading.temporaries ??= new Map();
  const earlier = reading.temporaries.get(name);
  reading.temporaries.set(name, { write, block, arm: block.branched ? block.arms : undefined });
  if (earlier?.block !== block || earlier.arm !== block.arms - 1 || write.mode !== "create") return;
  const aside = { name: `@${name}#${++reading.assignments}`, line };
  p.statement.writes?.unshift({ ...aside, mode: "create", temporary: true, query: selectAll(tableSource(write)) });
  block.afterIf.push({
    name,
    line,
    mode: "insert",
    temporary: true,
    byName: true,
    query: selectAll(tableSource(aside)),
  });
}

/** A temporary table that is surely emptied keeps its columns and loses their sources. Says whether it is one. */
export function emptyTemporary(p: Parser, { name, line }: TableMention): boolean {
  const defined = p.block.branched ? undefined : p.reading.temporaries?.get(name)?.write;
  if (defined) {
    const { generated } = defined;
    const query = selectAll(tableSource({ name, line }));
    p.write({ name, line, mode: "declare", temporary: true, query, ...(generated && { generated }) });
  }
  return defined !== undefined;
}
