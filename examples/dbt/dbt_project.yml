name: bike_hire
profile: bike_hire

vars:
  bike_kinds: [classic, electric]

models:
  bike_hire:
    staging:
      +schema: staging
      +tags: staging
    marts:
      +materialized: table
      +group: finance
