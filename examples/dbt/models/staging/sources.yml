sources:
  - name: docks
    schema: raw
    tables:
      - name: rides
        description: One row for each bike that was taken out and brought back.
      - name: stations
