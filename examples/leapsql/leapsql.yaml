name: bike_hire
target:
  type: duckdb
  database: bike_hire.duckdb
environments:
  prod:
    target:
      type: postgres
      database: warehouse
