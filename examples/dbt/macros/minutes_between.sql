{% macro minutes_between(first, last) %}
  {{ return(adapter.dispatch('minutes_between')(first, last)) }}
{% endmacro %}

{% macro default__minutes_between(first, last) -%}
  {{ dbt.datediff(first, last, 'minute') }}
{%- endmacro %}

{% macro postgres__minutes_between(first, last) -%}
  extract(epoch from {{ last }} - {{ first }}) / 60
{%- endmacro %}
