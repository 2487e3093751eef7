import * as v from "valibot";
import { notebookOf, type SparkFile } from "./cells.ts";

const Language = v.fallback(v.optional(v.object({ language: v.string() })), undefined);
const NotebookSchema = v.object({
  cells: v.array(
    v.object({ cell_type: v.string(), source: v.optional(v.union([v.string(), v.array(v.string())]), "") }),
  ),
  metadata: v.fallback(v.object({ "application/vnd.databricks.v1+notebook": Language, kernelspec: Language }), {}),
});

/** For each cell, the lines where its source starts and ends. `JSON.parse` keeps no positions. */
function sourceLines(json: string): Map<number, [first: number, last: number]> {
  const found = new Map<number, [number, number]>();
  const keys: string[] = [];
  let [line, depth, cell] = [1, 0, -1];
  for (let at = 0, last = ""; at < json.length; at++) {
    const character = json[at];
    if (character === "\n") line++;
    else if (character === ":") keys[depth] = last;
    else if (character === "}" || character === "]") keys.length = depth--;
    else if (character === "{" || character === "[") cell += Number(++depth === 3 && keys[1] === "cells");
    else if (character === '"') {
      const start = at + 1;
      for (at = start; at < json.length && json[at] !== '"'; at++) if (json[at] === "\\") at++;
      last = json.slice(start, at);
      const isKey = /^\s*:/.test(json.slice(at + 1, at + 9));
      if (!isKey && keys[1] === "cells" && keys[3] === "source") found.set(cell, [found.get(cell)?.[0] ?? line, line]);
    }
  }
  return found;
}

export async function readJupyter(json: string): Promise<SparkFile> {
  let notebook: v.InferOutput<typeof NotebookSchema>;
  try {
    notebook = v.parse(NotebookSchema, JSON.parse(json));
  } catch (error) {
    const cause = error instanceof SyntaxError ? "it is not valid JSON" : "it has no list of cells, as nbformat 4 has";
    const message = `This notebook was skipped because ${cause}`;
    return { cells: [], diagnostics: [{ code: "HW-PY-003", severity: "error", message, line: 1 }] };
  }
  const { cells, metadata } = notebook;
  const language = (metadata["application/vnd.databricks.v1+notebook"] ?? metadata.kernelspec)?.language ?? "python";
  const lines = sourceLines(json);
  return notebookOf(
    cells.flatMap(({ cell_type: type, source }, index) => {
      const [line, last] = lines.get(index) ?? [1, 1];
      const text = (typeof source === "string" ? source : source.join("")).replace(/\r\n?/g, "\n");
      return type === "code" ? [{ language, text, line, folded: line === last }] : [];
    }),
  );
}
