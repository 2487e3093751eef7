# Databricks notebook source
since = dbutils.widgets.get("since")
spark.table("bikes.gold.district_days").where(f"day >= '{since}'").createOrReplaceTempView("recent")

# COMMAND ----------

# MAGIC %sql
# MAGIC CREATE OR REPLACE TABLE bikes.gold.busiest AS
# MAGIC SELECT district, sum(minutes) / 60 AS hours FROM recent GROUP BY district
