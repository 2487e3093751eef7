name: stations
columns:
  - { name: station_id, type: STRING, nullable: false }
  - { name: district, type: STRING }
  - { name: changed_at, type: TIMESTAMP }
  - { name: op, type: STRING, comment: "I, U or D" }
