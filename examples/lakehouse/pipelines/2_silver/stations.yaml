pipeline: silver
flowgroup: stations
variables:
  table: stations
actions:
  - name: load
    type: load
    readMode: stream
    source: { type: delta, catalog: "${catalog}", schema: bronze, table: "%{table}" }
    target: v_%{table}
  - name: apply_changes
    type: write
    source: v_%{table}
    write_target:
      type: streaming_table
      catalog: ${catalog}
      schema: silver
      table: "%{table}"
      mode: cdc
      cdc_config:
        keys: [station_id]
        sequence_by: changed_at
        scd_type: 1
        apply_as_deletes: op = 'D'
        except_column_list: [op]
