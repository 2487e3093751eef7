from pyspark.sql import SparkSession, functions as F

from names import CATALOG, DOCKS


def main():
    spark = SparkSession.builder.getOrCreate()
    rides = spark.table(f"{CATALOG}.silver.rides")
    docks = spark.table(DOCKS).select("dock_id", "district")
    (
        rides.join(docks, "dock_id")
        .groupBy("district", F.to_date("started_at").alias("day"))
        .agg(F.sum("minutes").alias("minutes"))
        .write.mode("overwrite")
        .saveAsTable(f"{CATALOG}.gold.district_days")
    )


if __name__ == "__main__":
    main()
