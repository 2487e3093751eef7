CREATE VIEW staging.order_lines AS
SELECT
  order_id,
  sku,
  qty AS quantity,
  qty * unit_cents * (1 - coalesce(discount_pct, 0) / 100) / 100 AS amount
FROM raw.order_lines;
