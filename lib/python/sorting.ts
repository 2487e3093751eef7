import type { Interpreter } from "./interpreter.ts";
import { type Call, isText, type List, type Value } from "./values.ts";

/** The list's items as `sorted` and `sort` put them, or `unordered` where that depends on what is not known. */
export function sorted(run: Interpreter, list: List, call: Call): Pick<List, "items" | "unordered"> {
  const [key = null, reverse = false] = [call.keywords.get("key"), call.keywords.get("reverse")];
  const ranked = list.items.map((item) => {
    const whole = key === null ? item.value : run.apply(key, [item.value], call);
    const parts = run.paths.exactly(whole);
    return { item, rank: parts?.[0] ?? whole, isPartial: parts !== undefined };
  });
  const ranks = ranked.map(({ rank }) => rank);
  const isNumber = (rank: Value): boolean => typeof rank === "number";
  // Of a tuple only the first part is compared, which settles the order unless two are equal.
  const hasTie = ranked.some(({ isPartial }) => isPartial) && new Set(ranks).size < ranks.length;
  if (typeof reverse !== "boolean" || call.open || hasTie || !(ranks.every(isText) || ranks.every(isNumber)))
    return { items: list.items, unordered: true };
  const compare = (a: Value, b: Value): number => (a === b ? 0 : (a ?? 0) < (b ?? 0) ? -1 : 1);
  ranked.sort((a, b) => (reverse ? compare(b.rank, a.rank) : compare(a.rank, b.rank)));
  return { items: ranked.map(({ item }) => item), unordered: false };
}
