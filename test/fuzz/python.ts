// Mutates Spark code at random, and fails on an exception or on a slow input.
//   node --import tsx test/fuzz/python.ts [SECONDS] [SEED]
import { readdirSync, readFileSync } from "node:fs";
import { analyze } from "../../lib/index.ts";
import { groupBy } from "../../lib/model/collections.ts";
import { scriptReader } from "../../lib/projects/spark/readers.ts";
import { runFile, scriptOf } from "../../lib/projects/spark/run-file.ts";
import { readSql } from "../../lib/sql/read-sql.ts";
import { seeded } from "../functions/random.ts";

const SLOW_MILLISECONDS = 2000;
const [seconds = 10, seed = 1] = process.argv.slice(2).map(Number);
const { chance, pick } = seeded(seed);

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

let count = 0;
for (const end = Date.now() + seconds * 1000; Date.now() < end; count++) {
  const tokens = pick(corpus).map((token) => (chance(0.02) ? pick(byKind.get(kindOf(token))) : token));
  const text = tokens.join("");
  const start = Date.now();
  try {
    // Called directly first, since `analyze` turns a reader's exception into a diagnostic.
    const files = new Map([["a.py", await scriptReader.read(text, "databricks")]]);
    await scriptOf("a.py", files, runFile("a.py", files), (sql) => readSql(sql, "databricks"));
    (await analyze({ "a.py": text })).lineage();
    if (Date.now() - start > SLOW_MILLISECONDS) throw new Error(`took ${Date.now() - start} ms`);
  } catch (error) {
    console.error(text, error);
    process.exit(1);
  }
}
console.log(`${count} inputs from seed ${seed}: no fault`);
