import { groupBy } from "../../model/collections.ts";
import type { Script, StatementOutline } from "../../model/script.ts";
import type { ScriptFile } from "../statement-tasks.ts";
import { type PipelineFolders, pipelineOf } from "./pipeline-folders.ts";

export interface SqlFile {
  script: Script;
  /** Present where it has a pipeline's syntax: the datasets that it keeps private to that pipeline. */
  pipelineViews?: string[];
}

const PIPELINE_SYNTAX = /\b(?:create\s+or\s+refresh|live\s+(?:table|view)\s|(?:changes|cdc)\s+into|create\s+flow)/i;
const COMMENT_OR_STRING = /--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^'\n]*'|"[^"\n]*"/g;
const DEFINITION = /\bcreate\s+((?:[a-z]+\s+){1,6}?(?:table|view))\s+(?:if\s+not\s+exists\s+)?`?(\w+)`?(?![\w`.])/gi;
const PRIVATE = /\b(?:private|live\s+view|temporary\s+(?:live|streaming))\b/i;

export function pipelineViewsIn(text: string): string[] | undefined {
  const code = PIPELINE_SYNTAX.test(text) ? text.replace(COMMENT_OR_STRING, " ") : "";
  if (!PIPELINE_SYNTAX.test(code)) return undefined;
  return [...code.matchAll(DEFINITION)].flatMap(([, kind = "", name = ""]) => (PRIVATE.test(kind) ? [name] : []));
}

/** The SQL files that belong to a pipeline: those with its syntax, and those beside them that only define datasets. */
export function pipelineFiles(
  files: ReadonlyMap<string, SqlFile>,
  folders: PipelineFolders,
): Map<string, Pick<ScriptFile, "script" | "bind" | "entity">> {
  for (const [file, { pipelineViews }] of files) if (pipelineViews) folders.add(file, pipelineViews);
  const members = [...files].filter(
    ([file, { script, pipelineViews }]) =>
      pipelineViews || (folders.surround(file) && script.outline.every(definesDataset)),
  );
  const definitions = groupBy(
    members.flatMap(([file, { script }]) => temporaryViews(script).map((name) => `${pipelineOf(file)} ${name}`)),
    (key) => key,
  );
  return new Map(
    members.map(([file, { script }]) => {
      // A pipeline defines each name once, so a view that is defined twice belongs to a session.
      const shared = temporaryViews(script).filter(
        (name) => definitions.get(`${pipelineOf(file)} ${name}`)?.length === 1,
      );
      const outline = script.outline.map((statement) => ({
        ...statement,
        writes: statement.writes.map((write) =>
          shared.includes(write.name) ? { ...write, temporary: undefined } : write,
        ),
      }));
      return [file, { script: { ...script, outline }, bind: folders.add(file, shared), entity: "PIPELINE" }];
    }),
  );
}

function definesDataset({ writes }: StatementOutline): boolean {
  return writes.length > 0 && writes.every(({ type }) => type === "VIEW" || type === "STREAMING_TABLE");
}

/** All but those that hide the table that they read. */
function temporaryViews({ outline }: Script): string[] {
  return outline.flatMap(({ reads, writes }) =>
    writes
      .filter(({ name, type, temporary }) => temporary && type === "VIEW" && !reads.some((read) => read.name === name))
      .map(({ name }) => name),
  );
}
