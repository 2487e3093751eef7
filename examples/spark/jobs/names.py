CATALOG = "bikes"
DOCKS = f"{CATALOG}.ref.docks"
