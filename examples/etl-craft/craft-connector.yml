Secrets:
  Source_type: ENVIRONMENT
  Profile: dev
Orchestration:
  Project: shop
Engine:
  dev:
    Jdbc_url: jdbc:sqlite:engine.db
    Schema: main
Warehouse:
  Name: Postgres
  dev:
    Jdbc_url: jdbc:postgresql://localhost:5432/analytics
    Schema: etl_craft
