SELECT
  s.district,
  CAST(r.started_at AS DATE) AS day,
  sum(r.fare_cents) / 100 AS revenue_eur
FROM ${catalog}.silver.rides AS r
JOIN ${catalog}.silver.stations AS s ON s.station_id = r.station_id
GROUP BY 1, 2
