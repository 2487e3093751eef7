pipeline: silver
flowgroup: rides
actions:
  - name: load
    type: load
    readMode: stream
    source: { type: delta, catalog: "${catalog}", schema: bronze, table: rides }
    target: v_rides_raw
  - name: type_columns
    type: transform
    transform_type: schema
    source: v_rides_raw
    enforcement: strict
    schema_inline: |
      ride_id
      dock -> station_id
      started -> started_at: TIMESTAMP
      fare_cents: INT
    target: v_rides_typed
  - name: check
    type: transform
    transform_type: data_quality
    readMode: stream
    source: v_rides_typed
    expectations_file: expectations/rides.json
    target: v_rides
  - name: write
    type: write
    source: v_rides
    write_target: { type: streaming_table, catalog: "${catalog}", schema: silver, table: rides }
