import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import { impact } from "../../graph/impact/impact.ts";
import { link } from "../../link.ts";
import { HeadwaterError, unknownName } from "../../model/errors.ts";
import type { FileRecord } from "../../projects/extract.ts";
import { IMPACT_FORMATS, type ImpactFormat, renderImpact } from "../../render/impact.ts";
import { commitOf, recordsAt, refNames } from "../git-tree.ts";
import { openProject } from "../local-project.ts";
import { addProjectFlags, optionsFrom, type ProjectFlags } from "../project-flags.ts";
import { print, report } from "../terminal.ts";

interface Flags extends ProjectFlags {
  base: string;
  format: ImpactFormat;
}

export function register(program: Command): void {
  const command = program
    .command("impact")
    .description("say what the folder changes and breaks, compared with a git ref or another folder")
    .argument("[dir]", "the project's folder", ".")
    .requiredOption("--base <ref-or-dir>", "the state to compare with")
    .addOption(new Option("--format <name>", "how to print it").choices(IMPACT_FORMATS).default("text"));
  addProjectFlags(command).action(run);
}

async function run(dir: string, flags: Flags): Promise<void> {
  const { records, options } = await openProject(dir, flags);
  const head = await link(records, options);
  records.clear();
  const result = impact(await link(await baseRecords(dir, flags), options), head);
  print(renderImpact(result, flags.format));
  report(result.diagnostics);
  if (result.breaking) process.exitCode = 1;
}

async function baseRecords(dir: string, flags: Flags): Promise<Map<string, FileRecord>> {
  const commit = commitOf(dir, flags.base);
  if (commit) return recordsAt(dir, commit, optionsFrom(flags));
  if (statSync(flags.base, { throwIfNoEntry: false })?.isDirectory())
    return (await openProject(flags.base, flags)).records;
  throw new HeadwaterError("not-found", `--base: ${unknownName("folder or git ref", flags.base, refNames(dir))}`);
}
