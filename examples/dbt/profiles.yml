bike_hire:
  target: prod
  outputs:
    prod:
      type: postgres
      dbname: warehouse
      schema: analytics
