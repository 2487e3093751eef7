/*---
description: Riders who are in the CRM, with what they have spent.
materialized: view
owner: marketing
meta:
  external_dependencies:
    - name: salesforce.contacts
      refresh: hourly
      owner: sales-operations
---*/
SELECT c.account_id, SUM(t.fare) AS spent
FROM salesforce.contacts AS c
JOIN staging.stg_trips AS t ON t.email = c.email
GROUP BY c.account_id
