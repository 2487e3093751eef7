const TOKEN =
  /#.*|"""(?:[^\\]|\\[\s\S])*?"""|'''(?:[^\\]|\\[\s\S])*?'''|"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'|\\\n|[\n()[\]{}]/g;

interface Repair {
  text: string;
  bracket: string;
  /** The first line of the statement that was cut, from 1. */
  line: number;
}

/** Cuts the first statement with a bracket that is never closed, which would swallow those after it. Lines are kept. */
export function withoutUnclosed(text: string): Repair | undefined {
  const open: string[] = [];
  let start = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "\n" && open.length === 0) start = index + 1;
    else if (/^[([{]$/.test(token)) open.push(token);
    else if (/^[)\]}]$/.test(token)) open.pop();
  }
  const [bracket] = open;
  if (!bracket) return undefined;
  const before = text.slice(0, start);
  const [first = "", ...rest] = text.slice(start).split("\n");
  const depth = first.search(/\S/);
  const end = rest.findIndex((line) => /^\s*[\w@]/.test(line) && line.search(/\S/) <= depth);
  // A name that it assigns must not keep the value that it had before.
  const name = /^\s*(\w+)\s*[-+|&*]?=(?!=)/.exec(first)?.[1];
  const standIn = first.slice(0, depth) + (name ? `${name} = ...` : "pass");
  const after = rest.map((line, index) => (end < 0 || index < end ? "" : line));
  return { text: before + [standIn, ...after].join("\n"), bracket, line: before.split("\n").length };
}
