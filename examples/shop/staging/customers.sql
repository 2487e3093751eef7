CREATE VIEW staging.customers AS
SELECT
  id AS customer_id,
  lower(trim(email)) AS email,
  full_name,
  coalesce(country, '??') AS country,
  created_at::date AS joined_on
FROM raw.customers;
