name: rides
columns:
  - { name: ride_id, type: STRING, nullable: false }
  - { name: dock, type: STRING, comment: The station where the ride began }
  - { name: started, type: STRING }
  - { name: fare_cents, type: STRING }
