{{ config(materialized='ephemeral') }}

select
    {{ dbt_utils.star(ref('stg_rides'), relation_alias='rides', except=['minutes']) }},
    rides.minutes * tariffs.pence_per_minute / 100 as fare
from {{ ref('stg_rides') }} as rides
join {{ ref('tariffs') }} as tariffs on tariffs.kind = rides.bike_kind
