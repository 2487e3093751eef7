import assert from "node:assert/strict";
import { test } from "node:test";
import { extract } from "../../lib/projects/extract.ts";
import { readSql } from "../../lib/sql/read-sql.ts";
import { lineageOf } from "./cases.ts";

const many = (count, item, separator) => Array.from({ length: count }, (_, index) => item(index)).join(separator);

const LARGE = {
  "2,000 UNION ALL branches": [many(2000, (n) => `select a from t${n}`, " union all "), 2000],
  "5,000 columns": [`select ${many(5000, (n) => `c${n}`, ", ")} from t`, 5000],
  "10,000 terms joined by OR": [`select ${many(10000, (n) => `a = ${n}`, " or ")} as hit from t`, 1],
  "40 CTEs that each read the one before twice": [
    `with c0 as (select a from t), ${many(40, (n) => `c${n + 1} as (select x.a + y.a as a from c${n} x, c${n} y)`, ", ")} select a from c40`,
    1,
  ],
  "150 nested subqueries": [`${"select a from (".repeat(150)}select a from t${") x".repeat(150)}`, 1],
};

for (const [title, [sql, edges]] of Object.entries(LARGE)) {
  test(`traces ${title}`, async () => {
    for (const dialect of ["generic", "mysql"]) {
      const { columns, diagnostics } = await lineageOf(sql, dialect);
      assert.deepEqual([columns.length, diagnostics], [edges, []]);
    }
  });
}

test("traces a bare name among 1,000 sources, and only the tables of more", async () => {
  const joined = (count) => lineageOf(`select a from ${many(count, (n) => `t${n}`, ", ")}`, "generic");
  assert.equal((await joined(1000)).columns.length, 1000);
  const { tables, untraced } = await joined(1001);
  assert.equal(tables.length, 1001);
  assert.match(untraced[0].reason, /more than 1,000 sources/);
});

test("gives the slow grammar only the first of thousands of refused queries", async () => {
  const { outline } = await readSql("select n n n from u;".repeat(3000), "mysql");
  assert.equal(outline.length, 3000);
  const recovered = outline.filter(({ reads }) => reads.length > 0).length;
  assert.ok(recovered > 0 && recovered < 200, `${recovered} recovered`);
});

test("records each repeated partition of a MATCH_RECOGNIZE once", async () => {
  const partitions = many(300, (n) => `partition by key${n} order by at`, " ");
  const sql = `select peak from t match_recognize (${partitions} measures max(p) as peak pattern (a) define a as p > 0)`;
  const { statements } = await readSql(sql, "snowflake");
  const mentions = (text) => JSON.stringify(statements).split(text).length - 1;
  assert.ok(mentions('"key299"') > 0);
  assert.equal(mentions('"key0"'), mentions('"key299"'));
});

const EXCESSIVE = {
  tokens: `select ${"a,".repeat(150_000)}a from t`,
  parentheses: `select ${"(".repeat(5000)}a${")".repeat(5000)} from t`,
  calls: `select ${"f(".repeat(5000)}a${")".repeat(5000)} from t`,
  subqueries: `${"select a from (".repeat(5000)}select a from t${") x".repeat(5000)}`,
  cases: `select ${"case when a then ".repeat(5000)}1${" end".repeat(5000)} from t`,
  "pipe stages": `from t ${"|> select a ".repeat(5000)}`,
  "columns set from one subquery": `update t set (${many(3000, (n) => `c${n}`, ", ")}) = (select * from s)`,
  pivots: `select * from t ${"unpivot (v for k in (a)) ".repeat(5000)}`,
};

for (const [title, sql] of Object.entries(EXCESSIVE)) {
  test(`refuses ${title} past the limit, and reads the next statement`, async () => {
    const { tables, diagnostics } = await lineageOf(`${sql};\ncreate table u as select b from v`, "generic");
    assert.deepEqual(
      diagnostics.map(({ code }) => code),
      ["HW-SQL-002"],
    );
    assert.ok(tables.some(({ source, target }) => source === "v" && target === "u"));
  });
}

const DUMPS = {
  "single-row INSERTs": ["postgres", many(12000, (n) => `insert into t (a, b) values (${n}, 'name ${n}');`, "\n")],
  "INSERTs with no semicolons": ["tsql", many(20000, (n) => `insert t (a, b) values (${n}, cast(N'x' as date))`, "\n")],
  "one INSERT of many rows": ["mysql", `insert into t (a, b) values ${many(60000, (n) => `(${n},null)`, ",")}`],
};

for (const [title, [dialect, sql]] of Object.entries(DUMPS)) {
  test(`keeps little of a dump of ${title}, and reads what follows`, async () => {
    const read = (text) => readSql(`${text};\ncreate table u as select a from t`, dialect);
    const { statements, diagnostics } = await read(sql);
    assert.deepEqual([statements.map(({ writes }) => writes[0].name), diagnostics], [["t", "u"], []]);
    assert.equal(statements[1].line, sql.split("\n").length + 1);
    assert.notDeepEqual((await read(sql.replace("(11999,", "(7,"))).statements, statements);
  });
}

test("a routine's variables last from one window of tokens to the next", async () => {
  const filler = "set @n = 1 + 2 + 3;\n".repeat(4000);
  const sql = `create proc p as declare @v int; select @v = a from s; ${filler} insert t (x) values (@v)`;
  const { columns } = await lineageOf(sql, "tsql");
  assert.deepEqual(columns[0].source, { table: "s", column: "a" });
});

test("refuses the rest of a file whose statements fill the limit", async () => {
  const sql = many(150, (n) => `create table t${n} as select ${"a,".repeat(2500)}a from s;`, "\n");
  const { statements, diagnostics } = await readSql(sql, "postgres");
  assert.deepEqual(
    diagnostics.map(({ code, line }) => [code, line]),
    [["HW-SQL-002", statements.length]],
  );
  assert.equal(statements.at(-1).untraced.kind, "unreadable");
});

test("reads all of a file that a server would cut short", async () => {
  const sql = many(8000, (n) => `insert into t${n} select a, b from s${n};`, "\n");
  const [whole, bounded] = [await extract("sql-file", sql), await extract("sql-file", sql, true)];
  assert.deepEqual([whole.content.script.outline.length, whole.content.script.diagnostics], [8000, []]);
  assert.equal(bounded.content.script.outline.at(-1).untraced.kind, "unreadable");
});

test("keeps few of many rows that each call the same function", async () => {
  const rows = many(500, (n) => `(${n}, code_of('${n}'))`, ", ");
  const sql = `create function code_of(k text) returns int return (select max(c) from s); insert into t (a, b) values ${rows}`;
  const { statements } = await readSql(sql, "postgres");
  assert.ok(statements.at(-1).writes[0].query.branches.length < 25);
});

test("says so where loops are nested too deep to be read again", async () => {
  const heads = many(40, (n) => `declare @v${n} int while 1 = 1 begin insert t${n} (a) values (@v${n})`, "\n");
  const ends = many(40, (n) => `select @v${39 - n} = a from s end`, "\n");
  const { outline, diagnostics } = await readSql(`${heads}\n${ends}`, "tsql");
  assert.deepEqual(diagnostics, []);
  assert.match(
    outline.find(({ untraced }) => untraced).untraced.reason,
    /^the loops are too long or deep to follow @v/,
  );
});
