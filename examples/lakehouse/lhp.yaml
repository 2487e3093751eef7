name: bike_share
version: "1.0"

operational_metadata:
  columns:
    _landed_at:
      expression: F.current_timestamp()
      applies_to: [view]
