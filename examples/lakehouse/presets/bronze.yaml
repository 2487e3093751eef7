name: bronze
defaults:
  operational_metadata: [_landed_at]
  write_actions:
    streaming_table:
      catalog: ${catalog}
      schema: bronze
