import { walk } from "../../python/syntax.ts";
import { folderOf, foldersAbove } from "../paths.ts";
import type { SparkFile } from "./cells.ts";

export type Workspace = ReadonlyMap<string, SparkFile>;
type Exists = Pick<Workspace, "has">;

function normalised(path: string): string {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}

/** The notebook that `%run` names. An absolute path starts somewhere above the repository. */
export function notebookAt(files: Exists, path: string, from: string): string | undefined {
  const parts = normalised(path).split("/");
  const stems = path.startsWith("/")
    ? parts.slice(0, Math.min(parts.length - 1, 20)).map((_, at) => parts.slice(at).join("/"))
    : [normalised(folderOf(from) + path)];
  return stems.flatMap((stem) => [stem, `${stem}.py`, `${stem}.ipynb`]).find((file) => files.has(file));
}

/** The file of a module, looked for in each folder above the importer, as the root of a repository or bundle is. */
export function moduleAt(files: Exists, module: string, from: string): string | undefined {
  const dots = module.search(/[^.]|$/);
  const stem = module.slice(dots).replaceAll(".", "/");
  const above = [...foldersAbove(from)];
  const roots = dots > 0 ? above.slice(dots - 1, dots) : above.flatMap((folder) => [folder, `${folder}src/`]);
  return roots
    .flatMap((root) => [`${root}${stem}.py`, `${root}${stem}/__init__.py`])
    .find((file) => file !== from && files.has(file));
}

function filesUsedBy(files: Workspace, from: string): Set<string> {
  const used = new Set<string | undefined>();
  for (const cell of files.get(from)?.cells ?? []) {
    if (cell.kind === "run") used.add(notebookAt(files, cell.path, from));
    if (cell.kind !== "python") continue;
    walk(cell.module.body, (syntax) => {
      if (syntax.is !== "import") return;
      for (const [, path] of syntax.names)
        for (const module of [path, path.replace(/\.?[^.]*$/, "")]) used.add(moduleAt(files, module, from));
    });
  }
  return new Set([...used].filter((file) => file !== undefined));
}

/** Parses the modules of constants that Spark code imports, and lists each Spark file ahead of those that it uses. */
export async function prepare(files: Map<string, SparkFile>): Promise<string[]> {
  const own = new Set(
    [...files].filter(([, file]) => file.cells.length + file.diagnostics.length > 0).map(([path]) => path),
  );
  const seen = new Set<string>();
  const order: string[] = [];
  const visit = async (path: string): Promise<void> => {
    if (seen.has(path)) return;
    seen.add(path);
    const constants = files.get(path)?.constants;
    if (constants) {
      const { parsePython } = await import("../../python/parse.ts");
      files.set(path, { cells: [{ kind: "python", module: parsePython(constants) }], diagnostics: [] });
    }
    for (const used of filesUsedBy(files, path)) await Promise.resolve(used).then(visit);
    if (own.has(path)) order.push(path);
  };
  for (const path of own) await visit(path);
  return order.reverse();
}
