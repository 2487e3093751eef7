CREATE TABLE core.refunds (order_id bigint PRIMARY KEY, customer_id bigint, refunded_on date, refund_usd numeric);

CREATE TEMP TABLE new_refunds AS
SELECT order_id, max(refunded_at)::date AS refunded_on, sum(amount_cents) / 100.0 AS refund
FROM raw.refunds
GROUP BY order_id;

MERGE INTO core.refunds t
USING (
  SELECT n.order_id, o.customer_id, n.refunded_on, n.refund * r.usd_rate AS usd
  FROM new_refunds n
  JOIN staging.orders o ON o.order_id = n.order_id
  JOIN ref.rates r ON r.ccy = o.ccy AND r.rate_date = n.refunded_on
) s ON t.order_id = s.order_id
WHEN MATCHED THEN UPDATE SET refund_usd = s.usd, refunded_on = s.refunded_on
WHEN NOT MATCHED THEN INSERT VALUES (s.order_id, s.customer_id, s.refunded_on, s.usd);
