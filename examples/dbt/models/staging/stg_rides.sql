select
    id as ride_id,
    station_id,
    bike_kind,
    cast(started_at as date) as ride_date,
    {{ minutes_between('started_at', 'ended_at') }} as minutes
from {{ source('docks', 'rides') }}
where not is_test
