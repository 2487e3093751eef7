import type { Tree } from "@lezer/common";
import type { Span } from "./syntax.ts";

/** A node of Lezer's tree, with its children at hand. */
export interface Branch extends Span {
  type: string;
  text: string;
  children: Branch[];
  /** The first syntax error in it, outside any block that it holds. */
  error?: Span;
}

const MAX_DEPTH = 900;
const ERROR = "⚠";

/** Lezer's grammar lacks a bare `yield` and numbers such as `1.`, but recovers from both in place. */
function isValidPython(parent: Branch): boolean {
  if (parent.children.length > 2) return false;
  const types = parent.children.map((child) => child.type).join(" ");
  return types === "yield" || types === "Number .";
}

export function branchesOf(tree: Tree, text: string, fileLine: (line: number) => number): Branch {
  const root: Branch = { type: "", text, line: 1, from: 0, to: text.length, children: [] };
  const open = [root];
  let line = 1;
  let nextBreak = text.indexOf("\n");
  tree.iterate({
    enter({ name, from, to }) {
      for (; nextBreak >= 0 && nextBreak < from; line++) nextBreak = text.indexOf("\n", nextBreak + 1);
      const parent = open.at(-1) ?? root;
      if (name === "Comment") return false;
      const branch: Branch = { type: name, text: text.slice(from, to), line: fileLine(line), from, to, children: [] };
      if (name === ERROR || open.length > MAX_DEPTH) {
        if (from === to && isValidPython(parent)) return false;
        branch.type = ERROR;
        branch.error = branch;
        parent.error ??= branch;
        parent.children.push(branch);
        return false;
      }
      parent.children.push(branch);
      open.push(branch);
      return true;
    },
    leave() {
      const branch = open.pop();
      const parent = open.at(-1);
      if (parent && branch?.error && branch.type !== "Body") parent.error ??= branch.error;
    },
  });
  return root.children[0] ?? root;
}

/** The runs of branches between separators, without the empty ones. */
export function splitAt(branches: Branch[], separator: string): Branch[][] {
  const runs: Branch[][] = [[]];
  for (const branch of branches) {
    if (branch.type === separator) runs.push([]);
    else runs.at(-1)?.push(branch);
  }
  return runs.filter((run) => run.length > 0);
}

export function childOf(branch: Branch, type: string): Branch | undefined {
  return branch.children.find((child) => child.type === type);
}
