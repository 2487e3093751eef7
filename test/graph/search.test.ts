import assert from "node:assert/strict";
import { test } from "node:test";
import { analyzeFiles } from "../../lib/analyze.ts";
import { search } from "../../lib/graph/search.ts";

const graph = await analyzeFiles(
  {
    "ddl.sql": `CREATE TABLE a.reorders (id INT); CREATE TABLE b.old_orders (id INT); CREATE TABLE c.orders_eu (id INT);
      CREATE TABLE d.orders (id INT, amount INT, net_amount INT); CREATE TABLE orders.refunds (amount INT);`,
    "jobs/totals.sql": "SELECT SUM(amount) AS total FROM d.orders",
  },
  {},
);
const tables = (query) => search(graph, query).tables.map(({ name }) => name);
const columns = (q) => search(graph, { q }).columns.map(({ table, column }) => `${table}.${column}`);

test("a whole name comes first, then a start, a word's start, any part and a qualifier", () => {
  assert.deepEqual(tables({ q: "ORDERS" }), [
    "d.orders",
    "c.orders_eu",
    "b.old_orders",
    "a.reorders",
    "orders.refunds",
  ]);
});

test("a column is found by its own name, which its table's can narrow", () => {
  assert.deepEqual(columns("amount"), ["d.orders.amount", "orders.refunds.amount", "d.orders.net_amount"]);
  assert.deepEqual(columns("refunds amo"), ["orders.refunds.amount"]);
  assert.deepEqual(columns("d.orders.net"), ["d.orders.net_amount"]);
  assert.deepEqual(columns("orders"), []);
});

test("a task is found by its pipeline, and a declaration is no task", () => {
  assert.deepEqual(
    search(graph, { q: "jobs" }).tasks.map(({ group }) => group),
    ["jobs/totals.sql"],
  );
  assert.equal(search(graph, {}).totals.tasks, 1);
});

test("an empty search pages through one kind by name", () => {
  const query = { kind: "table", limit: 2, offset: 1 };
  assert.deepEqual(tables(query), ["b.old_orders", "c.orders_eu"]);
  assert.deepEqual(search(graph, query).totals, { tables: 6, columns: 0, tasks: 0 });
});

test("what is typed is never a pattern", () => {
  assert.deepEqual(search(graph, { q: ".*(" }).totals, { tables: 0, columns: 0, tasks: 0 });
});
