project_defaults:
  tags:
    team: mobility-data
  schedule:
    quartz_cron_expression: 0 0 4 * * ?
    timezone_id: UTC
    pause_status: UNPAUSED
