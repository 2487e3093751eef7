SELECT o.id,
       o.amount * r.rate AS amount_usd,
       o.placed_on
FROM staging.orders AS o
JOIN ref.rates AS r ON r.ccy = o.ccy
