import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { cacheFolderFor } from "../../cli/cache/graph-cache.ts";
import { scanFolder } from "../../cli/folder.ts";
import { traceProject, withBuild } from "../../cli/local-graph.ts";
import { lineage } from "../../lib/graph/lineage.ts";
import { flowgroup, maker, view } from "../projects/lhp/project.ts";
import { headwater, start, writeFiles } from "./running-server.ts";

const scratch = mkdtempSync(join(tmpdir(), "headwater-local-"));
after(() => rmSync(scratch, { recursive: true, force: true }));
process.env.HEADWATER_CACHE_DIR = join(scratch, "cache");
const run = (...args) => headwater(args, { HEADWATER_CACHE_DIR: process.env.HEADWATER_CACHE_DIR });

const FILES = {
  "a.sql": "SELECT id, amt FROM raw.s",
  "b.sql": "SELECT amt * 2 AS twice FROM a",
  "c.sql": "SELECT * FROM raw.events",
};
function project(files = FILES) {
  const dir = mkdtempSync(join(scratch, "project-"));
  writeFiles(dir, files);
  return dir;
}

test("lineage lists each task, then what was not traced, and writes nothing in the project", async () => {
  const dir = project();
  const { status, stdout } = await run("lineage", dir);
  assert.equal(status, 0);
  assert.match(stdout, /^a {2}\(a\.sql\)\n {2}target: {2}a\n {2}columns: id, amt\n {2}sources: raw\.s\n/);
  assert.match(stdout, /Not traced:\n {2}c {2}c\.sql:1 {2}SELECT \* over raw\.events, whose columns are not known\n$/);
  assert.deepEqual(readdirSync(dir), Object.keys(FILES));
  assert.equal((await run("lineage", dir, "--strict")).status, 1);
  assert.equal((await run("lineage", dir, "--strict", "--schema", '{"raw.events": ["id"]}')).status, 0);
});

test("a finding exits 1 with the result, and an unusable call exits 2 with no stack", async () => {
  const broken = await run("lineage", project({ ...FILES, "d.sql": "SELECT (" }), "--format", "json");
  assert.deepEqual([broken.status, JSON.parse(broken.stdout).tables.length], [1, 3]);
  assert.match(broken.stderr, /^d\.sql:1:\d+: error HW-SQL-/);
  const dir = project();
  for (const [args, message] of [
    [[dir, "--table", "raw.event"], /did you mean raw\.events/],
    [[dir, "--tabel", "a"], /Did you mean --table/],
    [[dir, "--column", "id"], /--column needs --table/],
    [[dir, "--table", "a", "--depth", "0"], /whole number/],
    [[join(dir, "nowhere")], /no such folder/],
  ]) {
    const { status, stdout, stderr } = await run("lineage", ...args);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /\n\s+at /);
  }
});

test("a reader that stops early changes no exit code", async () => {
  const statusWithout = async (stream, ...args) => {
    const { child } = start(args, { HEADWATER_CACHE_DIR: process.env.HEADWATER_CACHE_DIR });
    child[stream].destroy();
    return (await once(child, "close"))[0];
  };
  const broken = project({ ...FILES, "bad.sql": "SELECT (((" });
  for (const format of ["json", "text"]) {
    assert.equal(await statusWithout("stdout", "lineage", broken, "--format", format), 1);
    assert.equal(await statusWithout("stdout", "lineage", project(), "--format", format), 0);
  }
  assert.equal(await statusWithout("stderr", "run", project(), "--", "true"), 0);
});

test("lineage in a folder of an LHP project says where the project is", async () => {
  const dir = project({ "lhp.yaml": "name: p", "sql/a.sql": "SELECT x FROM s" });
  const { status, stderr } = await run("lineage", join(dir, "sql"));
  assert.deepEqual([status, stderr.endsWith(`project around it, in ${dir}\n`)], [0, true]);
  assert.doesNotMatch((await run("lineage", dir)).stderr, /around it/);
});

/** How many files bringing the folder's graph up to date has to extract. */
const extracted = (dir, flags = {}) =>
  withBuild(dir, flags, (build, sources) => build.advance().then(() => sources.extracted));

const cacheFiles = (dir) => readdirSync(cacheFolderFor(dir)).map((name) => join(cacheFolderFor(dir), name));

test("only a changed file or dialect is read again, and --refresh reads all", async () => {
  const dir = project();
  assert.deepEqual([await extracted(dir), await extracted(dir)], [3, 0]);
  writeFiles(dir, { "a.sql": FILES["a.sql"].replace("id", "di") });
  assert.deepEqual(
    [await extracted(dir), await extracted(dir, { dialect: "postgres" }), await extracted(dir, { refresh: true })],
    [1, 3, 3],
  );
});

test("a cache that is damaged, cut short or from another version is made again", async () => {
  const dir = project();
  const answer = async () => lineage(await traceProject(dir, {}));
  const expected = await answer();
  for (const [name, damage] of [
    [".pack", (text) => text.replaceAll("twice", "twine")],
    [".pack", (text) => text.slice(0, 100)],
    ["head", (text) => text.replace(/^\w/, "-")],
    ["head", (text) => text.replace("a.sql", "z.sql")],
  ]) {
    for (const file of cacheFiles(dir).filter((one) => one.endsWith(name)))
      writeFileSync(file, damage(readFileSync(file, "latin1")), "latin1");
    assert.deepEqual(await answer(), expected);
    assert.equal(await extracted(dir), 0);
  }
});

test("dag makes its kept rows again if they are damaged, cut short or from another version", async () => {
  const dir = project();
  const expected = await run("dag", dir, "--format", "json");
  const [file] = cacheFiles(dir).filter((one) => one.endsWith("outline-rows"));
  const whole = readFileSync(file, "latin1");
  for (const damaged of [whole.replaceAll("raw.s", "raw.z"), whole.slice(0, 300), whole.replace(/^\w/, "-"), ""]) {
    assert.notEqual(damaged, whole);
    writeFileSync(file, damaged, "latin1");
    assert.deepEqual(await run("dag", dir, "--format", "json"), expected);
    assert.equal(statSync(file).size, whole.length);
  }
});

test("the kept graph gives way to any change of a record, a path or an option", async () => {
  const dir = project();
  const sources = async (...flags) => JSON.parse((await run("dag", dir, "--format", "json", ...flags)).stdout).external;
  assert.deepEqual(
    [await sources(), await sources()],
    [
      ["raw.events", "raw.s"],
      ["raw.events", "raw.s"],
    ],
  );
  renameSync(join(dir, "a.sql"), join(dir, "a2.sql"));
  assert.deepEqual(await sources(), ["a", "raw.events", "raw.s"]);
  writeFiles(dir, { "c.sql": "SELECT 1 AS one" });
  assert.deepEqual(
    [await sources(), await sources("--default-schema", "x")],
    [
      ["a", "raw.s"],
      ["raw.s", "x.a"],
    ],
  );
});

test("the cache does not grow with the number of edits", async () => {
  const dir = project();
  const bytes = () => cacheFiles(dir).reduce((sum, file) => sum + statSync(file).size, 0);
  await traceProject(dir, {});
  const atFirst = bytes();
  for (let edit = 0; edit < 25; edit++) {
    writeFiles(dir, { "m.sql": `SELECT id AS edit${edit} FROM a` });
    const { nodes } = lineage(await traceProject(dir, {}));
    assert.deepEqual(nodes.find(({ name }) => name === "m")?.columns, [`edit${edit}`]);
    assert.ok(bytes() < 4 * atFirst, `${bytes()} bytes after edit ${edit}, and ${atFirst} at first`);
  }
  assert.equal(await extracted(dir), 0);
});

test("an LHP project's DAG follows edits and options", async () => {
  const texts = (files) =>
    Object.fromEntries(Object.entries(files).map(([path, value]) => [path, JSON.stringify(value)]));
  const reader = flowgroup("b.y", [view("c.s.y", "SELECT * FROM ${catalog}.s.x")]);
  const settings = { "lhp.yaml": { name: "shop" }, "substitutions/dev.yaml": { dev: { catalog: "c" } } };
  const dir = project(texts({ ...settings, ...reader, ...maker("a.x", "c.s.x") }));
  const sources = async (...flags) => JSON.parse((await run("dag", dir, "--format", "json", ...flags)).stdout).external;
  assert.deepEqual([await sources(), await sources("--env", "dev")], [["${catalog}.s.x"], []]);
  writeFiles(dir, texts(maker("a.x", "c.s.z")));
  assert.deepEqual(await sources("--env", "dev"), ["c.s.x"]);
  writeFiles(dir, texts(maker("a.x", "c.s.x")));
  assert.deepEqual(await sources("--env", "dev"), []);
});

test("commands that share a cache at once all give the right answer", async () => {
  const dir = project();
  const runs = await Promise.all(Array.from({ length: 4 }, () => run("lineage", dir)));
  const { stdout } = await run("lineage", dir);
  assert.match(stdout, /columns: twice/);
  for (const other of runs) assert.deepEqual([other.status, other.stdout], [0, stdout]);
  assert.equal(await extracted(dir), 0);
});

test("a link back to the project, or to nothing, is passed over", async () => {
  const dir = project();
  symlinkSync(dir, join(dir, "loop"));
  symlinkSync("nowhere", join(dir, "gone.sql"));
  assert.deepEqual([...(await scanFolder(dir, {})).keys()], Object.keys(FILES));
});

test("run goes in build order, with no shell, and skips what is downstream of a failure", async () => {
  const dir = project({ ...FILES, "$(echo z).sql": "SELECT twice FROM b" });
  const script = (failing) => [
    "--",
    process.execPath,
    "-e",
    `console.log(process.argv[1]); process.exit(+(process.argv[1] === "${failing}"))`,
    "{}",
  ];
  const all = await run("run", dir, "--select", "a+", ...script("none"));
  assert.deepEqual([all.status, all.stdout], [0, "a\nb\n$(echo z)\n"]);
  const failed = await run("run", dir, ...script("a"));
  assert.deepEqual([failed.status, failed.stdout], [1, "a\nc\n"]);
  assert.match(failed.stderr, /b: skipped, as a failed.*1 succeeded, 1 failed, 2 skipped/s);
});

test("impact reads a git ref without touching the work tree", async () => {
  const top = project({ "sql/a.sql": FILES["a.sql"], "sql/b.sql": FILES["b.sql"] });
  const git = (...args) =>
    execFileSync("git", ["-C", top, "-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      encoding: "utf8",
    });
  git("init", "--quiet", "--initial-branch", "main");
  git("add", ".");
  git("commit", "--quiet", "--message", "Start");
  const dir = join(top, "sql");
  assert.deepEqual(await run("impact", dir, "--base", "main"), {
    status: 0,
    stdout: "No changes to lineage.\n",
    stderr: "",
  });
  writeFiles(dir, { "a.sql": "SELECT id FROM raw.s" });
  const { status, stdout } = await run("impact", dir, "--base", "main");
  assert.equal(status, 1);
  assert.match(stdout, /breaking: column a\.amt was removed.*\n {2}still used by b {2}\(b\.sql:1\)/);
  assert.equal(git("status", "--short"), " M sql/a.sql\n");
  assert.match((await run("impact", dir, "--base", "mian")).stderr, /did you mean main/);
  assert.equal((await run("impact", dir, "--base", project())).status, 1);
});
