// Mutates Spark code at random, and fails on an exception or on a slow input.
//   node --import tsx test/fuzz/python.ts [SECONDS] [SEED]
import { readdirSync, readFileSync } from "node:fs";
import { analyze } from "../../lib/index.ts";
import { groupBy } from "../../lib/model/collections.ts";
import { throwCaught } from "./caught.ts";
import { below, chance, fuzz, pick } from "./run.ts";

const root = new URL("../../examples/spark/", import.meta.url);
const corpus = readdirSync(root, { recursive: true })
  .filter((path) => path.endsWith(".py"))
  .map((path) => readFileSync(new URL(path, root), "utf8"))
  .concat(
    'd = spark.table("a")\nfor k, v in {"x": [1, 2], "y": "%s" % z}.items():\n    if k in v or not q: continue\n    d = d.union(d.alias(k).join(d, [k]).withColumnRenamed(k, v[0:1]).selectExpr("*", f"{k} AS b"))\nwhile d: d = d.drop(d.x).fillna(0).toDF("a")\nDeltaTable.forName(spark, "t").merge(d, "a = b").whenMatchedUpdateAll().execute()',
  )
  .map((text) => text.match(/"[^"\n]*"|\w+|\s+|./gs));
const kindOf = (token) => (/^["\d]/.test(token) ? "literal" : /^\w/.test(token) ? "name" : "mark");
const byKind = groupBy([...corpus.flat(), '""', '"*"', "99999", "None"], kindOf);

const MUTATIONS = [
  (tokens) => tokens.map((token) => (chance(0.02) ? pick(byKind.get(kindOf(token))) : token)),
  (tokens, at) => tokens.toSpliced(at, 1, pick(byKind.get(kindOf(tokens[at] ?? "")))),
  (tokens, at) => tokens.toSpliced(at, 1 + below(3)),
  (tokens, at) => [...tokens.slice(0, at), ...pick(corpus).slice(below(60))],
  (tokens, at) => {
    const piece = tokens.slice(at, at + 1 + below(12)).join("");
    return tokens.toSpliced(at, 0, piece.repeat(chance(0.1) && piece.length < 200 ? 1000 : 2));
  },
];

function mutated() {
  let tokens = pick(corpus);
  for (let left = 1 + below(3); left > 0; left--) tokens = pick(MUTATIONS)(tokens, below(tokens.length));
  return tokens.join("");
}

await fuzz(mutated, async (text) => throwCaught((await analyze({ "a.py": text })).lineage()));
