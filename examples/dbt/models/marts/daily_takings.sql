{{ config(materialized='incremental', unique_key=['ride_date', 'station_id']) }}

select
    ride_date,
    station_id,
    {%- for kind in var('bike_kinds') %}
    sum(case when bike_kind = '{{ kind }}' then fare end) as {{ kind }}_takings,
    {%- endfor %}
    count(*) as rides
from {{ ref('priced_rides') }}
{% if is_incremental() %}
where ride_date >= current_date - 3
{% endif %}
{{ dbt_utils.group_by(2) }}
