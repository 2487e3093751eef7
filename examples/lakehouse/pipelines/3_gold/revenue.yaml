pipeline: gold
flowgroup: revenue
actions:
  - name: build
    type: write
    description: Fares for each district and day, in euros.
    write_target:
      type: materialized_view
      catalog: ${catalog}
      schema: gold
      table: district_revenue
      sql_path: sql/district_revenue.sql
  - name: one_row_a_day
    type: test
    test_type: uniqueness
    source: ${catalog}.gold.district_revenue
    columns: [district, day]
