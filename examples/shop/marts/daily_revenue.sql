CREATE TABLE marts.daily_revenue AS
WITH sold AS (
  SELECT order_date AS day, sum(amount_usd) AS gross_usd, count(DISTINCT order_id) AS orders
  FROM core.sales
  GROUP BY 1
),
refunded AS (
  SELECT refunded_on AS day, sum(refund_usd) AS refund_usd
  FROM core.refunds
  GROUP BY 1
)
SELECT
  day,
  orders,
  gross_usd,
  gross_usd - coalesce(refund_usd, 0) AS net_usd
FROM sold
LEFT JOIN refunded USING (day);
