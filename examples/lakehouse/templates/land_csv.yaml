name: land_csv
presets: [bronze]
parameters:
  - name: table
    required: true
actions:
  - name: load_{{ table }}
    type: load
    source:
      type: cloudfiles
      path: ${landing}/{{ table }}
      format: csv
      schema: schemas/{{ table }}.yaml
    target: v_{{ table }}
  - name: write_{{ table }}
    type: write
    source: v_{{ table }}
    write_target:
      type: streaming_table
      table: "{{ table }}"
