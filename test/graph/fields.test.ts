import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { StoredGraph } from "../../lib/graph/slices/stored-graph.ts";
import { storedWalk } from "../../lib/graph/slices/stored-walk.ts";
import { analyze } from "../../lib/index.ts";
import { withField } from "../../lib/render/dotted.ts";
import { built } from "../slices/projects.ts";

const pairs = ({ columns }) =>
  columns.map(({ source, target }) => `${source ? withField(source) : "constant"} > ${withField(target)}`).sort();

/** The dialect, the query of `q`, and all of its edges. */
const QUERIES = [
  ["snowflake", "select d:Ship.To[2]['zip']::int + 1 z from t", "t.d#ship.to.zip > q.z"],
  ["snowflake", "select parse_json(d):a a, get_path(d, 'b[0].c') b from t", "t.d#a > q.a", "t.d#b.c > q.b"],
  ["snowflake", "with c as (select d:a x from t), e as (select * from c) select x:b y from e", "t.d#a.b > q.y"],
  ["snowflake", "select f.value:n n from t, lateral flatten(input => t.d:rows) f", "t.d#rows.n > q.n"],
  ["snowflake", "select f.value:n n from t, lateral flatten(input => t.d, path => 'rows') f", "t.d#rows.n > q.n"],
  ["snowflake", "select f.value:n n from t, lateral flatten(input => t.d, recursive => true) f", "t.d > q.n"],
  ["snowflake", "select object_construct('k', a, 'm', {'n': b + 1}) o from t", "t.a > q.o#k", "t.b > q.o#m.n"],
  ["snowflake", "select d[k]:a x from t", "t.d > q.x", "t.k > q.x"],
  ["snowflake", "with c as (select decrypt(d) x from t) select x:a y from c", "t.d > q.y"],
  ["snowflake", "select coalesce(d, e):a x from t", "t.d#a > q.x", "t.e#a > q.x"],
  ["postgres", "select (d -> 'a') -> 0 ->> 'b' x, d #>> '{c,1,e}' y from t", "t.d#a.b > q.x", "t.d#c.e > q.y"],
  ["postgres", "select (d ->> 'a') || (d ->> 'b') x from t", "t.d#a > q.x", "t.d#b > q.x"],
  ["postgres", "select d::jsonb ->> 'a' x, json_build_object('k', a) y from t", "t.a > q.y#k", "t.d#a > q.x"],
  ["postgres", "select e ->> 'n' n from t, jsonb_array_elements(t.d -> 'rows') e(e)", "t.d#rows.n > q.n"],
  [
    "postgres",
    "select e ->> 'n' n, e.value ->> 'm' m from t, jsonb_array_elements(t.d -> 'rows') e",
    "t.d#rows.m > q.m",
    "t.d#rows.n > q.n",
  ],
  [
    "postgres",
    "select r.a, r.b from t, jsonb_to_recordset(t.d -> 'rows') as r(a int, b text)",
    "t.d#rows.a > q.a",
    "t.d#rows.b > q.b",
  ],
  [
    "spark",
    "select j.x, j.y from t lateral view json_tuple(d, 'A', k) j as x, y",
    "t.d > q.y",
    "t.d#a > q.x",
    "t.k > q.x",
    "t.k > q.y",
  ],
  [
    "bigquery",
    "select struct<x int64, y struct<z string>>(a, struct(b as z)) s from t",
    "t.a > q.s#x",
    "t.b > q.s#y.z",
  ],
  ["snowflake", "select iff(k, d, e):a x from t", "t.d#a > q.x", "t.e#a > q.x", "t.k > q.x"],
  ["teradata", "select d.JSONExtractValue('$.a.b') x from t", "t.d#a.b > q.x"],
  ["clickhouse", "select tupleElement(d, 'a') x, simpleJSONExtractInt(e, 'b') y from t", "t.d#a > q.x", "t.e#b > q.y"],
  ["mysql", "select d ->> '$.a.*.b' x, json_extract(d, '$.a', '$.b') y from t", "t.d > q.y", "t.d#a > q.x"],
  [
    "tsql",
    "select j.a, j.b, j.c from t cross apply openjson(t.d, '$.rows') with (a int '$.x.y', [B] decimal(9, 2), c nvarchar(max) '$' as json) j",
    "t.d#rows > q.c",
    "t.d#rows.b > q.b",
    "t.d#rows.x.y > q.a",
  ],
  [
    "tsql",
    "select k.n from t cross apply openjson(t.d) with (r nvarchar(max) as json) j cross apply openjson(j.r) with (n int) k",
    "t.d#r.n > q.n",
  ],
  ["tsql", "select j.a from t cross apply openjson(t.d, t.p) with (a int) j", "t.d > q.a", "t.p > q.a"],
  ["tsql", "select json_value(j.value, '$.a') a from t cross apply openjson(t.d, '$.m') j", "t.d#m > q.a"],
  [
    "mysql",
    "select j.i, j.a, j.b from t, json_table(t.d, '$.r[*]' columns (i for ordinality, a int path '$.x' default '0' on empty, nested path '$.s[*]' columns (b int path '$.y'))) j",
    "t.d#r > q.i",
    "t.d#r.s.y > q.b",
    "t.d#r.x > q.a",
  ],
  ["oracle", "select j.a from t, json_table(t.d, '$.m.*' columns (a number path '$.x')) j", "t.d#m > q.a"],
  [
    "postgres",
    "create function f() returns trigger as $$ begin insert into q (x, y) values (new.d -> 'a' ->> 'b', new.d); return new; end $$ language plpgsql; create trigger g after insert on t for each row execute function f()",
    "t.d > q.y",
    "t.d#a.b > q.x",
  ],
  [
    "oracle",
    "create trigger g after insert on t for each row begin insert into q (x) values (json_value(:new.d, '$.a')); end;",
    "t.d#a > q.x",
  ],
  ["tsql", "declare @j nvarchar(max) select @j = d from t insert q (x) values (json_value(@j, '$.a'))", "t.d#a > q.x"],
  ["bigquery", "select t.s.r[offset(0)].n n, json_value(t.d, t.p) x from t", "t.d > q.x", "t.p > q.x", "t.s#r.n > q.n"],
  ["bigquery", "select array_agg(struct(a, b as c)) r from t", "t.a > q.r#a", "t.b > q.r#c"],
  [
    "bigquery",
    "with c as (select array_agg(struct(a as x, b as y)) r from t) select e.y from c, unnest(c.r) e",
    "t.b > q.y",
  ],
  [
    "bigquery",
    "with c as (select struct(a as x) s from t union all select struct(b as y) from t) select c.s.x from c",
    "t.a > q.x",
    "t.b > q.x",
  ],
  ["databricks", "select e.n from t lateral view explode(t.rows) v as e", "t.rows#n > q.n"],
  ["databricks", "with c as (select named_struct('x', a, 'y', 1) s from t) select s.y from c", "constant > q.y"],
  ["databricks", "with c as (select t.s.* from t) select n from c", "t.s#n > q.n"],
];

describe("fields on edges", () => {
  for (const [dialect, sql, ...edges] of QUERIES)
    it(sql, async () => assert.deepEqual(pairs((await analyze({ "q.sql": sql }, { dialect })).lineage()), edges));
});

describe("declared struct types", () => {
  const DDL = {
    "ddl.sql": `create table s (n int, home struct<town: string, geo: struct<lat: int>>, pair struct<x: int, y: int>);
      create table t (v struct<p: int, q: int>)`,
  };
  const edgesOf = async (files, options = {}) =>
    pairs((await analyze({ ...DDL, ...files }, { dialect: "databricks", ...options })).lineage());

  it("reach a star through another file's copy", async () => {
    const edges = await edgesOf({ "c.sql": "select home as h from s", "q.sql": "select h.*, h.geo.* from c" });
    assert.deepEqual(edges, ["c.h#geo > q.geo", "c.h#geo.lat > q.lat", "c.h#town > q.town", "s.home > c.h"]);
  });

  it("come from an export of the warehouse's columns", async () => {
    const csv =
      'table_schema,table_name,column_name,ordinal_position,data_type\nraw,e,d,1,"ARRAY<STRUCT<A INT64, `b c` STRING>>"\n';
    const files = { "columns.csv": csv, "q.sql": "select x.* from raw.e lateral view explode(d) v as x" };
    assert.deepEqual(await edgesOf(files, { schema: "columns.csv" }), ["raw.e.d#a > q.a", "raw.e.d#b c > q.b c"]);
  });

  for (const [value, ...edges] of [
    ["struct(n as a, home.town as b)", "s.home#town > t.v#q", "s.n > t.v#p"],
    ["pair", "s.pair#x > t.v#p", "s.pair#y > t.v#q"],
    ["struct(1 as p, n as q)", "s.n > t.v#q"],
    ["struct(1 as a, n as b)", "s.n > t.v"],
    ["struct(n as q, pair.x as p)", "s.n > t.v", "s.pair#x > t.v"],
  ])
    it(`name the fields that ${value} fills`, async () =>
      assert.deepEqual(await edgesOf({ "q.sql": `insert into t select ${value} from s` }), edges));
});

const FILES = {
  "copy.sql": "select doc from raw.feed",
  "keys.sql": "select doc:name name, doc:home.town town from copy",
  "card.sql": "select object_construct('who', name, 'where', town) card from keys",
  "label.sql":
    "with c as (\n  select card:who who from card\n), d as (\n  select * from c\n)\nselect upper(who) label from d",
};
const OPTIONS = { dialect: "snowflake" };

describe("walks", () => {
  const WALKS = [
    [
      { table: "raw.feed", column: "doc", field: "Home", direction: "downstream" },
      ["copy.doc#home.town > keys.town", "keys.town > card.card#where", "raw.feed.doc > copy.doc"],
    ],
    [
      { table: "label", column: "label", direction: "upstream" },
      [
        "card.card#who > label.label",
        "copy.doc#name > keys.name",
        "keys.name > card.card#who",
        "raw.feed.doc > copy.doc",
      ],
    ],
  ];
  for (const [query, edges] of WALKS) {
    it(`keep to the field, from ${query.table}`, async () => {
      assert.deepEqual(pairs((await analyze(FILES, OPTIONS)).lineage(query)), edges);
      assert.deepEqual(pairs(await storedWalk((await built(FILES, OPTIONS)).stored, query)), edges);
    });
  }

  it("end where a column is wrapped in itself", async () => {
    const sql = "insert into t (d) select object_construct('a', d, 'b', d) from t";
    const project = await analyze({ "q.sql": sql }, OPTIONS);
    assert.deepEqual(pairs(project.lineage({ table: "t", column: "d", field: "a", direction: "downstream" })), [
      "t.d > t.d#a",
      "t.d > t.d#b",
    ]);
  });

  it("refuse a field that has no column, or is a pattern", async () => {
    const project = await analyze(FILES, OPTIONS);
    assert.throws(() => project.lineage({ table: "copy", field: "a" }), /needs its column/);
    assert.throws(() => project.lineage({ table: "copy", column: "doc", field: "a.*" }), /is not a field/);
  });
});

it("does not repeat the whole text of a vast struct on the edge of each field", async () => {
  const fields = Array.from({ length: 400 }, (_, index) => `c${index} AS f${index}`);
  const project = await analyze({ "q.sql": `SELECT STRUCT(${fields}) AS s FROM t` }, { dialect: "bigquery" });
  const { columns } = project.lineage();
  assert.equal(columns.length, 400);
  assert.deepEqual(
    [...new Set(columns.map(({ expression }) => expression))],
    [`${`STRUCT(${fields}`.slice(0, 1000)}…`],
  );
});

describe("steps", () => {
  const query = { table: "label", column: "label", direction: "upstream", depth: 1, steps: true };
  const expected = [
    { expression: "card:who", file: "label.sql", line: 2 },
    { expression: "*", file: "label.sql", line: 4 },
    { expression: "upper(who)", file: "label.sql", line: 6 },
  ];

  it("are listed from the source to the target", async () => {
    const project = await analyze(FILES, OPTIONS, { steps: true });
    assert.deepEqual(project.lineage(query).columns[0].steps, expected);
    assert.equal(project.lineage({ ...query, steps: false }).columns[0].steps, undefined);
  });

  it("are made again from a stored graph", async () => {
    const { stored } = await built(FILES, OPTIONS);
    assert.deepEqual(
      (await storedWalk(new StoredGraph(stored.facts, undefined, true), query)).columns[0].steps,
      expected,
    );
  });

  it("are refused by a project that did not keep them", async () => {
    const project = await analyze(FILES, OPTIONS);
    assert.throws(() => project.lineage(query), /steps: true/);
  });
});
