/** A small project with a copy, a computed, an indirect and an ambiguous edge, in three folders. */
export const SHOP: Record<string, string> = {
  "ddl/raw.sql": `CREATE TABLE raw.orders (id INT, amt INT, ccy TEXT, day DATE);
CREATE TABLE ref.rates (ccy TEXT, rate INT);`,
  "staging/orders.sql": "CREATE TABLE staging.orders AS SELECT id, amt AS amount, ccy, day FROM raw.orders;",
  "staging/notes.sql":
    "CREATE TABLE staging.notes AS SELECT note FROM crm.calls JOIN crm.mails ON calls.id = mails.id;",
  "sales/convert.sql": `CREATE TABLE sales.orders AS
SELECT o.id, o.day,
  o.amount * r.rate AS amount_usd
FROM staging.orders o
JOIN ref.rates r ON r.ccy = o.ccy;`,
  "sales/daily.sql": "CREATE TABLE mart.daily AS SELECT day, SUM(amount_usd) AS total FROM sales.orders GROUP BY day;",
};

export const MARKUP = "<img src=x onerror=alert(1)>";

/** Names and expressions that would be markup, a formula or a built-in property if they were not kept as text. */
export const ODD_NAMES: Record<string, string> = {
  "odd.sql": `CREATE TABLE "${MARKUP}" AS
SELECT -amount AS "</script><b>", '${MARKUP}' || amount AS "__proto__" FROM "__proto__";`,
};

/** One table that `readers` others read. */
export function hub(readers: number): Record<string, string> {
  const statements = Array.from(
    { length: readers },
    (_, index) => `CREATE TABLE mart.report_${index} AS SELECT id FROM core.hub;`,
  );
  return { "hub.sql": statements.join("\n") };
}
