// Mutates templates at random, and fails on an exception that is not a TemplateError or on a slow input.
//   node --import tsx test/fuzz/jinja.ts [SECONDS] [SEED]
import { readFileSync } from "node:fs";
import { compile } from "../../lib/jinja/compile.ts";
import { TemplateError } from "../../lib/jinja/python/errors.ts";
import { renderWithLines } from "../../lib/jinja/render.ts";
import { groupBy } from "../../lib/model/collections.ts";
import { BUILTINS } from "../../lib/projects/dbt/builtins.ts";
import { RE } from "../../lib/projects/dbt/regular-expressions.ts";

const SLOW_MILLISECONDS = 2000;
const TOKEN = /\{[{%#]|[}%#]\}|\w+|'[^']*'|\s+|./gs;
const EXTREMES = ["-1", "0", "0.5", "99999", "10**9", "1e999", "none", "''", "[]", "{}", "('a'*99999)", "range(99999)"];

const [seconds = 10, seed = 1] = process.argv.slice(2).map(Number);
let state = seed;
const below = (limit) => {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
};
const oneOf = (items) => items[below(items.length)];

const corpus = readFileSync(new URL("../fixtures/jinja/rendering.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => /\{[{%]/.test(line))
  .concat("{{ re.sub('(a+)b', '\\\\1', 'aab') }}{{ re.findall('a|b', 'ab') }}{{ zip(set([1]), fromjson('[2]')) }}")
  .map((line) => line.match(TOKEN));
const vocabulary = corpus.flat();
const kindOf = (token) => (/^['\d]/.test(token) ? "literal" : /^\w/.test(token) ? "name" : "mark");
const byKind = groupBy(vocabulary, kindOf);

const MUTATIONS = [
  (tokens, at) => tokens.splice(at, 1 + below(3)),
  (tokens, at) => tokens.splice(at, 0, oneOf(vocabulary)),
  (tokens, at) => tokens.splice(at, 1, oneOf(byKind.get(kindOf(tokens[at] ?? "")))),
  (tokens, at) => {
    const literal = tokens.findIndex((token, index) => index >= at && kindOf(token) === "literal");
    tokens.splice(literal, 1, oneOf(EXTREMES));
  },
  (tokens, at) =>
    tokens.splice(
      at,
      0,
      tokens
        .slice(at, at + 1 + below(8))
        .join("")
        .repeat(oneOf([1, 3, 3000])),
    ),
  (tokens) => tokens.push(...oneOf(corpus)),
  (tokens) => {
    tokens.unshift(`{% for _ in range(${oneOf([2, 2, 2, 9999])}) %}`);
    tokens.push("{% endfor %}");
  },
];

const variables = new Map([...BUILTINS, ["re", RE]]);
const counts = { inputs: 0, rendered: 0, slowestMilliseconds: 0 };
for (const end = Date.now() + seconds * 1000; Date.now() < end; counts.inputs++) {
  const tokens = [...oneOf(corpus)];
  for (let left = 1 + below(3); left > 0; left--) oneOf(MUTATIONS)(tokens, below(tokens.length));
  const source = tokens.join("").slice(0, 100_000);
  const start = Date.now();
  let fault = "";
  try {
    const { text, lines } = renderWithLines(compile(source), variables, { maxSteps: 100_000 });
    if (lines.length !== text.split("\n").length) fault = "the line map does not fit the text";
    counts.rendered++;
  } catch (error) {
    if (!(error instanceof TemplateError)) fault = error?.stack ?? String(error);
  }
  const took = Date.now() - start;
  counts.slowestMilliseconds = Math.max(counts.slowestMilliseconds, took);
  if (fault || took > SLOW_MILLISECONDS) {
    console.error(`seed ${seed}, input ${counts.inputs}: ${fault || `took ${took} ms`}\n${source.slice(0, 2000)}`);
    process.exit(1);
  }
}
console.log(counts);
