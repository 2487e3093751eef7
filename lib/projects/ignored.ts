import ignore, { type Ignore } from "ignore";
import { formatMarkedBy } from "./formats.ts";
import { fileNameOf, folderOf, foldersAbove } from "./paths.ts";

const NEVER_READ = new Set([".git", "node_modules", ".venv", "__pycache__", ".ipynb_checkpoints", ".lhp"]);

/** The .gitignore files of a repository. Folders are given with a final slash. */
export class IgnoreRules {
  private readonly rules = new Map<string, Ignore>();
  private readonly kept: string[] = [];
  private readonly folders = new Map<string, boolean>();

  add(folder: string, text: string): void {
    this.rules.set(folder, ignore({ ignorecase: false, allowRelativePaths: true }).add(text));
  }

  /** Takes note of a file, since a project's marker may have ignored files beside it read. */
  notice(path: string): void {
    const format = formatMarkedBy(path);
    if (!format?.readsIgnored || this.ignores(path)) return;
    for (const kept of format.readsIgnored) this.keep(folderOf(path) + kept);
  }

  keep(path: string): void {
    this.kept.push(path);
  }

  ignores(path: string): boolean {
    const isKept = (kept: string): boolean =>
      kept === path || (kept.endsWith("/") && path.startsWith(kept)) || (path.endsWith("/") && kept.startsWith(path));
    if (path.endsWith("/") && NEVER_READ.has(fileNameOf(path.slice(0, -1)))) return true;
    return this.matches(path) && !this.kept.some(isKept);
  }

  private matches(path: string): boolean {
    if (path === "") return false;
    const folder = folderOf(path);
    let inIgnored = this.folders.get(folder);
    if (inIgnored === undefined) {
      inIgnored = NEVER_READ.has(fileNameOf(folder.slice(0, -1))) || this.matches(folder);
      this.folders.set(folder, inIgnored);
    }
    if (inIgnored || this.rules.size === 0) return inIgnored;
    for (const above of foldersAbove(path)) {
      const verdict = this.rules.get(above)?.test(path.slice(above.length));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }
}
