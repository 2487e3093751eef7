/*---
description: One row for each trip, with its fare in euros.
owner: data-platform
tags: [staging]
---*/
SELECT
    id AS trip_id,
    LOWER(rider_email) AS email,
    station_id,
    CAST(started_at AS DATE) AS trip_date,
    {{ money.from_cents("fare_cents") }} AS fare
FROM raw_trips
