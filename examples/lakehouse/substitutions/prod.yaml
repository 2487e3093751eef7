prod:
  catalog: bikes
  landing: /Volumes/${catalog}/landing/files
