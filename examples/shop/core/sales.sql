CREATE TABLE core.sales AS
SELECT
  o.order_id,
  o.customer_id,
  o.order_date,
  l.sku,
  p.category,
  l.quantity,
  l.amount * r.usd_rate AS amount_usd,
  l.quantity * p.cost_cents / 100.0 AS cost_usd
FROM staging.orders o
JOIN staging.order_lines l USING (order_id)
JOIN raw.products p ON p.sku = l.sku
JOIN ref.rates r ON r.ccy = o.ccy AND r.rate_date = o.order_date
WHERE NOT o.is_cancelled;
