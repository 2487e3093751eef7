import picomatch from "picomatch/posix.js";

/** Matches as .gitignore does: a pattern with no slash applies at any depth, and a folder takes in all below it. */
export function globMatcher(patterns: readonly string[]): (path: string) => boolean {
  const globs = patterns.flatMap((pattern) => {
    const bare = pattern.replace(/\/$/, "");
    const glob = bare.includes("/") ? bare.replace(/^\.?\//, "") : `**/${bare}`;
    return glob === "" ? ["**"] : [glob, `${glob}/**`];
  });
  const matches = picomatch(globs, { dot: true, nocase: true });
  return (path) => matches(path);
}

/** Looks a path up in a table of globs, where the last match wins. */
export function globTable<Value>(table?: Readonly<Record<string, Value>>): (path: string) => Value | undefined {
  if (!table) return () => undefined;
  const rules = Object.entries(table).map(([pattern, value]) => ({ matches: globMatcher([pattern]), value }));
  return (path) => rules.findLast(({ matches }) => matches(path))?.value;
}
