groups:
  - name: finance
    owner:
      name: Finance team

models:
  - name: daily_takings
    description: '{{ doc("takings") }}'
    columns:
      - name: rides
        description: Rides that started at the station on the day.

exposures:
  - name: takings_dashboard
    type: dashboard
    owner:
      name: Operations team
    depends_on:
      - ref('daily_takings')
      - ref('station_history')
