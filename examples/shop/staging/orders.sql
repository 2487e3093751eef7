CREATE VIEW staging.orders AS
SELECT
  id AS order_id,
  customer_id,
  ccy,
  placed_at::date AS order_date,
  status = 'cancelled' AS is_cancelled
FROM raw.orders
WHERE status <> 'test';
