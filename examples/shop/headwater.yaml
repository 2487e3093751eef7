dialect: postgres
owners:
  raw: ingestion
  staging: data-platform
  core: data-platform
  marts: finance-analytics
  marts/customer_health.sql: growth
