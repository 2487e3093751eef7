import { append } from "../../model/collections.ts";
import { walk } from "../../python/syntax.ts";
import { folderOf, foldersAbove, normalised } from "../paths.ts";
import type { SparkFile } from "./cells.ts";
import { importsIn } from "./outline.ts";

export type Workspace = ReadonlyMap<string, SparkFile>;

/** The notebook that `%run` names. An absolute path starts somewhere above the repository. */
export function notebookAt(files: Workspace, path: string, from: string): string | undefined {
  const parts = normalised(path).split("/");
  const stems = path.startsWith("/")
    ? parts.slice(0, Math.min(parts.length - 1, 20)).map((_, at) => parts.slice(at).join("/"))
    : [normalised(folderOf(from) + path)];
  return stems.flatMap((stem) => [stem, `${stem}.py`, `${stem}.ipynb`]).find((file) => files.has(file));
}

/** The file of a module, looked for in each folder above the importer, as the root of a repository or bundle is. */
export function moduleAt(files: Workspace, module: string, from: string): string | undefined {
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

/** The files with Spark in them, and those that reach it through their imports, as a job's entry point may. */
function sparkPaths(files: Workspace): Set<string> {
  const importers = new Map<string, string[]>();
  const found = new Set<string>();
  for (const [path, { cells, diagnostics, plain = "", outline }] of files) {
    if (cells.length + diagnostics.length > 0) found.add(path);
    for (const module of outline?.imports ?? importsIn(plain)) {
      const used = moduleAt(files, module, path);
      if (used) append(importers, used, path);
    }
  }
  for (const path of found) for (const importer of importers.get(path) ?? []) found.add(importer);
  return found;
}

/** Parses the plain modules that matter, and lists each Spark file ahead of those that it uses. */
export async function prepare(files: Map<string, SparkFile>): Promise<string[]> {
  const own = sparkPaths(files);
  const seen = new Set<string>();
  const order: string[] = [];
  const visit = async (path: string): Promise<void> => {
    if (seen.has(path)) return;
    seen.add(path);
    const plain = files.get(path)?.plain;
    if (plain) {
      const { parsePython } = await import("../../python/parse.ts");
      files.set(path, { cells: [{ kind: "python", module: parsePython(plain) }], diagnostics: [] });
    }
    // Each visit starts on a fresh stack, however long the chain of imports.
    for (const used of filesUsedBy(files, path)) await Promise.resolve(used).then(visit);
    if (own.has(path)) order.push(path);
  };
  for (const path of own) await visit(path);
  return order.reverse();
}
