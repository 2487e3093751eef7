{% snapshot station_history %}
{{ config(schema='history', unique_key='station_id', strategy='timestamp', updated_at='changed_at') }}

select id as station_id, name, dock_count, changed_at
from {{ source('docks', 'stations') }}
{% endsnapshot %}
