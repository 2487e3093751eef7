// Mutates the SQL fixtures at random, and fails on an exception or on a slow input.
//   node --import tsx test/fuzz/sql.ts [SECONDS] [SEED]
import fc from "fast-check";
import { DIALECTS } from "../../lib/model/options.ts";
import { readSql } from "../../lib/sql/read-sql.ts";
import { CASES, lineageOf } from "../sql/cases.ts";

const SLOW_MILLISECONDS = 2000;
const [seconds = 10, seed = 1] = process.argv.slice(2).map(Number);

const corpus = CASES.map(({ sql, dialect }) => ({ dialect, tokens: sql.match(/\w+\s*|'[^']*'|./gs) }));
const vocabulary = [...new Set(corpus.flatMap(({ tokens }) => tokens))];

const MUTATIONS = [
  (tokens, at, pick) => tokens.toSpliced(at, 1 + (pick % 3)),
  (tokens, at, pick) => tokens.toSpliced(at, pick % 2, vocabulary[pick % vocabulary.length]),
  (tokens, at) => tokens.slice(0, at),
  (tokens, at, pick) => [...tokens.slice(0, at), ...corpus[pick % corpus.length].tokens.slice(pick % 7)],
  (tokens, at, pick) =>
    tokens.toSpliced(
      at,
      0,
      tokens
        .slice(at, at + 1 + (pick % 6))
        .join("")
        .repeat(pick % 5 ? 2 : 3000),
    ),
];
const mutation = fc.tuple(fc.constantFrom(...MUTATIONS), fc.nat(), fc.nat());

let runs = 0;
await fc.assert(
  fc.asyncProperty(
    fc.nat(),
    fc.nat(),
    fc.array(mutation, { minLength: 1, maxLength: 3 }),
    async (index, other, mutations) => {
      const { tokens, dialect: own } = corpus[index % corpus.length];
      const dialect = other % 3 ? own : DIALECTS[(other % 97) % DIALECTS.length];
      const sql = mutations
        .reduce((all, [mutate, at, pick]) => mutate(all, at % (all.length + 1), pick), tokens)
        .join("");
      const start = performance.now();
      try {
        await readSql(sql, dialect);
        if (sql.length < 5000 && runs % 16 === 0) await lineageOf(sql, dialect);
        if (performance.now() - start > SLOW_MILLISECONDS) throw new Error("slow");
      } catch (cause) {
        throw new Error(`${dialect}: ${sql.slice(0, 400)}`, { cause });
      }
      runs++;
    },
  ),
  {
    seed,
    numRuns: Number.MAX_SAFE_INTEGER,
    interruptAfterTimeLimit: seconds * 1000,
    endOnFailure: true,
    unbiased: true,
  },
);
console.log(`${runs} inputs, no failure`);
