// Mutates the SQL fixtures at random, and fails on an exception or on a slow input.
//   node --import tsx test/fuzz/sql.ts [SECONDS] [SEED]
import { DIALECTS } from "../../lib/model/options.ts";
import { CASES, lineageOf } from "../sql/cases.ts";
import { throwCaught } from "./caught.ts";
import { below, chance, fuzz, pick } from "./run.ts";

const corpus = CASES.map(({ sql, dialect }) => ({ dialect, tokens: sql.match(/\w+\s*|'[^']*'|./gs) }));
const vocabulary = [...new Set(corpus.flatMap(({ tokens }) => tokens))];

const MUTATIONS = [
  (tokens, at) => tokens.toSpliced(at, 1 + below(3)),
  (tokens, at) => tokens.toSpliced(at, below(2), pick(vocabulary)),
  (tokens, at) => tokens.slice(0, at),
  (tokens, at) => [...tokens.slice(0, at), ...pick(corpus).tokens.slice(below(7))],
  (tokens, at) => {
    const piece = tokens.slice(at, at + 1 + below(6)).join("");
    return tokens.toSpliced(at, 0, piece.repeat(chance(0.1) && piece.length < 200 ? 3000 : 2));
  },
];

function mutated() {
  let { tokens, dialect } = pick(corpus);
  for (let left = 1 + below(3); left > 0; left--) tokens = pick(MUTATIONS)(tokens, below(tokens.length + 1));
  return { dialect: chance(0.3) ? pick(DIALECTS) : dialect, sql: tokens.join("") };
}

await fuzz(mutated, async ({ sql, dialect }) => throwCaught(await lineageOf(sql, dialect)));
