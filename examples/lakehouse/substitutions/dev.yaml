dev:
  catalog: bikes_dev
  landing: /Volumes/${catalog}/landing/files
