CREATE VIEW marts.customer_health AS
SELECT
  c.*,
  s.lifetime_usd,
  CASE
    WHEN s.last_order_on IS NULL THEN 'prospect'
    WHEN s.last_order_on < current_date - 180 THEN 'lapsed'
    ELSE 'active'
  END AS segment
FROM staging.customers c
LEFT JOIN (
  SELECT customer_id, sum(amount_usd) AS lifetime_usd, max(order_date) AS last_order_on
  FROM core.sales
  GROUP BY customer_id
) s ON s.customer_id = c.customer_id;
