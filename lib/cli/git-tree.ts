import { spawnSync } from "node:child_process";
import { extractAll } from "../analyze.ts";
import { HeadwaterError } from "../model/errors.ts";
import type { Options } from "../model/options.ts";
import type { FileRecord } from "../projects/extract.ts";
import { planFiles } from "../projects/plan.ts";
import { scanFolder } from "./folder.ts";

function git(dir: string, args: string[], input?: string): Buffer | undefined {
  const { status, stdout } = spawnSync("git", ["-C", dir, ...args], { input, maxBuffer: Number.POSITIVE_INFINITY });
  return status === 0 ? stdout : undefined;
}

const listed = (output: Buffer | undefined, separator = "\0"): string[] =>
  output?.toString().split(separator).filter(Boolean) ?? [];

/** The commit that a ref names in the repository around `dir`, if there is one. */
export function commitOf(dir: string, ref: string): string | undefined {
  return git(dir, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`])
    ?.toString()
    .trim();
}

export function refNames(dir: string): string[] {
  return listed(git(dir, ["for-each-ref", "--format=%(refname:short)"]), "\n");
}

/** The records of `dir` as it is in a commit, read from git's objects and never from a checkout. */
export async function recordsAt(dir: string, commit: string, options: Options): Promise<Map<string, FileRecord>> {
  const prefix = git(dir, ["rev-parse", "--show-prefix"])?.toString().slice(0, -1) ?? "";
  const blobs = listed(git(dir, ["ls-tree", "-r", "-z", commit])).flatMap(
    (entry) => /^\d+ blob \w+\t(.+)$/.exec(entry)?.[1] ?? [],
  );
  const tracked = new Set(blobs);
  // What git ignores, such as installed dbt packages, is in no commit, and is taken to be the same on both sides.
  const seenByGit = new Set([
    ...tracked,
    ...listed(git(dir, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])),
  ]);
  const outside = new Map([...(await scanFolder(dir, options))].filter(([path]) => !seenByGit.has(path)));

  const readAll = (paths: string[]): Map<string, Uint8Array> => {
    const output = git(
      dir,
      ["cat-file", "--batch", "--follow-symlinks"],
      paths.map((path) => `${commit}:${prefix}${path}\n`).join(""),
    );
    if (!output) throw new HeadwaterError("invalid", `git could not read the files of ${commit}`);
    const contents = new Map<string, Uint8Array>();
    let offset = 0;
    for (const path of paths) {
      const start = output.indexOf("\n", offset) + 1;
      const header = output.toString("utf8", offset, start - 1);
      if (header.endsWith(" missing"))
        throw new HeadwaterError("invalid", `git has no content for ${path} in ${commit}`);
      const end = start + Number(header.slice(header.lastIndexOf(" ") + 1));
      if (header.includes(" blob ")) contents.set(path, output.subarray(start, end));
      offset = end + 1;
    }
    return contents;
  };
  const contentOf = (path: string, read: Map<string, Uint8Array>): Uint8Array =>
    outside.get(path)?.read() ?? read.get(path) ?? new Uint8Array();
  const plan = await planFiles(
    [...tracked, ...outside.keys()],
    async (path) => contentOf(path, readAll(tracked.has(path) ? [path] : [])),
    options,
  );
  const contents = readAll([...plan.keys()].filter((path) => tracked.has(path)));
  return extractAll(plan, (path) => contentOf(path, contents));
}
