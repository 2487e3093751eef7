/*---
description: Fares for each station and day.
materialized: incremental
owner: finance
---*/
SELECT
    s.name AS station,
{* for measure in ["sum", "max"] *}
    {{ measure.upper() }}(t.fare) AS {{ measure }}_fare,
{* endfor *}
    t.trip_date
FROM stg_trips AS t
JOIN raw_stations AS s ON s.id = t.station_id
-- #if is_incremental()
WHERE t.trip_date > (SELECT MAX(trip_date) FROM {{ this }})
-- #endif
GROUP BY s.name, t.trip_date
