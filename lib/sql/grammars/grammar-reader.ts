import type { Query } from "../../model/query.ts";
import type { Syntax } from "../dialects.ts";
import { words } from "../keywords.ts";
import type { OtherReader, Parser } from "../parser.ts";
import { Kind } from "../tokens.ts";
import { Adapter } from "./adapter.ts";
import { loadGrammar } from "./load.ts";

/** A PEG grammar can take time that is exponential in nesting, so it gets only small queries. */
const MOST_TOKENS = 400;
const MOST_NESTING = 3;
const MOST_PREFIXES = 8;
/** Tokens of one file that a grammar gets, being far slower than our reader. Each level of nesting counts fourfold. */
const MOST_TOKENS_IN_FILE = 20_000;
/** Starting a grammar costs as much as reading this many tokens. */
const TOKENS_TO_START = 30;

/** Some grammars read these as something else, or drop them from the tree. */
const MISREAD = words("natural recursive lateral straight_join into minus top [ { : ? :: -> interval");

export async function grammarReader(syntax: Syntax): Promise<OtherReader> {
  const astify = await loadGrammar(syntax.grammar);
  let budget = MOST_TOKENS_IN_FILE;
  const read = (p: Parser): Query | undefined => {
    const { at: first, depth, deepest, queryDepth } = p;
    const shape = budget > 0 && p.block.variables.size === 0 && !p.reading.functions ? measure(p) : undefined;
    if (shape === undefined) return undefined;
    budget -= shape.cost;
    let query: Query | undefined;
    try {
      query = new Adapter(p, shape.selects).whole(astify(withoutComments(p, first, shape.end)));
    } catch {
      // Refused by the grammar or the adapter: our own reader's result, or its diagnostic, stands.
    }
    Object.assign(p, { depth, deepest, queryDepth });
    p.moveTo(query ? shape.end : first);
    return query;
  };
  return { first: syntax.grammarFirst, read };
}

/** Where the statement ends and its SELECTs are, if it is within the limits. */
function measure(p: Parser): { end: number; selects: number[]; cost: number } | undefined {
  const selects: number[] = [];
  let nesting = 0;
  let prefixes = 0;
  let cost = TOKENS_TO_START;
  for (let at = p.at; at < p.at + MOST_TOKENS; at++) {
    const word = p.wordAt(at);
    const kind = p.tokens.kinds[at] ?? Kind.End;
    if (word === ";" || kind === Kind.End) return { end: at, selects, cost };
    cost += 4 ** nesting;
    if (word === "select") selects.push(at);
    else if (word === "(" || word === "case") nesting++;
    else if (word === ")" || word === "end") nesting--;
    prefixes = word === "not" || kind === Kind.Operator ? prefixes + 1 : 0;
    const isOdd = kind >= Kind.Variable || MISREAD.has(word) || /[${]/.test(word);
    const isSuffix =
      (word === "." && !p.isName(at + 1 - p.at) && p.wordAt(at + 1) !== "*") ||
      (word === "(" && p.wordAt(at - 1) === "from" && p.wordAt(at + 1) !== "select");
    if (isOdd || isSuffix || nesting > MOST_NESTING || nesting < 0 || prefixes > MOST_PREFIXES) break;
  }
  return undefined;
}

function withoutComments(p: Parser, first: number, end: number): string {
  let text = "";
  for (let at = first; at < end; at++) text += (p.touches(at - p.at) ? "" : " ") + p.tokens.slice(at);
  return text;
}
