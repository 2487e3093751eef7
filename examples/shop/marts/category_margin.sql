CREATE TABLE marts.category_margin AS
SELECT
  category,
  date_trunc('month', order_date) AS month,
  sum(amount_usd - cost_usd) AS margin_usd,
  rank() OVER (PARTITION BY date_trunc('month', order_date) ORDER BY sum(amount_usd - cost_usd) DESC) AS place
FROM core.sales
GROUP BY category, date_trunc('month', order_date);
