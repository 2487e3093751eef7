import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CLI, compare, LIBRARY, measured, median, repeated } from "./measure.ts";

/** Column lineage of each case in a JSON Lines file of `sql`, `dialect` and `schema`, in process and warm. */
export async function cases({ cases: file, python, "sqlglot-peer": peer }) {
  const { analyze } = await import(LIBRARY);
  const all = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const passes = [];
  for (let pass = 0; pass < 30; pass++) {
    const started = performance.now();
    for (const { sql, dialect, schema } of all) (await analyze({ "case.sql": sql }, { dialect, schema })).lineage();
    passes.push((performance.now() - started) / 1000);
  }
  const ownTime = () => ({ seconds: Number(/([\d.]+) s\n/.exec(measured([python, peer, "cases", file]).stderr)[1]) });
  compare(
    `Column lineage of ${all.length} cases, warm`,
    { seconds: median(passes.slice(10)) },
    "sqlglot",
    python && peer && repeated(3, ownTime),
  );
}

const PARSE = `
import logging, pathlib, sys, time, sqlglot
logging.disable(logging.CRITICAL)
texts = [path.read_text() for path in pathlib.Path(sys.argv[1]).rglob("*.sql")]
started = time.perf_counter()
for text in texts: sqlglot.parse(text, read="bigquery")
print(time.perf_counter() - started)
`;

/** The listed BigQuery files of a checkout to column lineage as JSON, against sqlglot's time for parsing alone. */
export function bigquery({ bigquery: checkout, "bigquery-files": list, python }, scratch) {
  const dir = join(scratch, "bigquery");
  const paths = readFileSync(list, "utf8").trim().split("\n");
  for (const path of paths) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    cpSync(join(checkout, path), join(dir, path), { dereference: true });
  }
  const ours = repeated(5, () =>
    measured([process.execPath, CLI, "lineage", dir, "--dialect", "bigquery", "--format", "json", "--refresh"]),
  );
  const parse = () => ({ seconds: Number(measured([python, "-c", PARSE, dir], { output: "pipe" }).stdout) });
  compare(
    `${paths.length} BigQuery files to column lineage, whole process, no cache`,
    ours,
    "sqlglot, parsing alone",
    python && repeated(3, parse),
  );
}

/** `dag` on a copy of a Lakehouse Plumber project, with no cache and then after each of two kinds of edit to one file. */
export function lakehouse({ "lhp-project": project, lhp }, scratch) {
  const dir = join(scratch, "lakehouse");
  cpSync(project, dir, { recursive: true });
  const flowgroup = readdirSync(join(dir, "pipelines"), { recursive: true })
    .sort()
    .find((path) => path.endsWith(".yaml"));
  const out = ["--format", "json", "-o", join(scratch, "dag")];
  const ours = (...flags) => measured([process.execPath, CLI, "dag", dir, ...out, ...flags]);
  const theirs = () => measured([lhp, "dag", ...out], { cwd: dir });
  let edits = 0;
  const after = (edit, once) => () => {
    const file = join(dir, "pipelines", flowgroup);
    writeFileSync(file, edit(readFileSync(file, "utf8"), ++edits));
    return once();
  };
  const renaming = (text, count) => text.replace(/^(\W*flowgroup: *\w+)/m, `$1_${count}`);
  const commenting = (text, count) => `${text}\n# note ${count}\n`;
  const withNoCache = () => {
    rmSync(join(dir, ".lhp"), { recursive: true, force: true });
    return theirs();
  };
  const theirCold = lhp && repeated(3, withNoCache);
  compare(
    "dag, no cache",
    repeated(5, () => ours("--refresh")),
    "lhp dag",
    theirCold,
  );
  for (const [what, edit] of [
    ["a flowgroup renamed", renaming],
    ["a comment added", commenting],
  ]) {
    compare(`dag, ${what}`, repeated(5, after(edit, ours)), "lhp dag", lhp && repeated(3, after(edit, theirs)));
  }
}
