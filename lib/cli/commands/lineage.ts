import { type Command, Option } from "commander";
import { lineage } from "../../graph/lineage.ts";
import { HeadwaterError } from "../../model/errors.ts";
import { LINEAGE_FORMATS, type LineageFormat, renderLineage } from "../../render/lineage.ts";
import { traceProject } from "../local-project.ts";
import { addProjectFlags, type ProjectFlags, wholeNumber } from "../project-flags.ts";
import { print, report } from "../terminal.ts";

interface Flags extends ProjectFlags {
  table?: string;
  column?: string;
  upstream?: boolean;
  downstream?: boolean;
  depth?: number;
  indirect?: boolean;
  strict?: boolean;
  format: LineageFormat;
}

export function register(program: Command): void {
  const command = program
    .command("lineage")
    .description("list every task's tables and columns, or walk from one table or column")
    .argument("[dir]", "the project's folder", ".")
    .option("--table <name>", "start a walk at this table")
    .option("--column <name>", "start at this column of the table")
    .addOption(new Option("--upstream", "walk only towards the sources").conflicts("downstream"))
    .option("--downstream", "walk only towards the consumers")
    .option("--depth <n>", "stop after this many edges", wholeNumber)
    .option("--indirect", "also follow the columns that filter, join, group and sort")
    .option("--strict", "exit 1 if anything could not be traced")
    .addOption(new Option("--format <name>", "how to print it").choices(LINEAGE_FORMATS).default("text"));
  addProjectFlags(command).action(run);
}

async function run(dir: string, flags: Flags): Promise<void> {
  const { table, column, depth, indirect } = flags;
  const needsTable = (["column", "upstream", "downstream", "depth"] as const).find((flag) => flags[flag] !== undefined);
  if (table === undefined && needsTable) throw new HeadwaterError("invalid", `--${needsTable} needs --table`);
  const direction = flags.upstream ? "upstream" : flags.downstream ? "downstream" : "both";
  const graph = await traceProject(dir, flags);
  const document = lineage(graph, { table, column, direction, depth, indirect });
  print(renderLineage(document, flags.format));
  report(document.diagnostics);
  if (flags.strict && document.untraced.length > 0) process.exitCode = 1;
}
