import { argument, type Call, callable, is, type Native, resultOf, type Value } from "../values.ts";
import { columnsIn, columnValue, combined, frameIn, fromSql, named, nameOf, toColumn } from "./columns.ts";
import type { Column } from "./program.ts";

/**
 * Which arguments of `pyspark.sql.functions` take a column's name: `c` does and `l` takes a literal. The last letter
 * stands for all further arguments. So `concat_ws("-", "a", "b")` is `lc`, and `date_format("day", "yyyy")` is `cl`.
 */
const SIGNATURES: Record<string, string> = {
  c: `abs acos add_months any_value array array_distinct array_except array_intersect array_max array_min array_size
    array_union arrays_overlap arrays_zip asc asc_nulls_first asc_nulls_last ascii asin atan atan2 avg base64 bin
    bool_and bool_or cbrt ceil ceiling char_length coalesce collect_list collect_set concat contains corr cos count
    count_distinct count_if countDistinct covar_pop covar_samp crc32 create_map date_add date_diff date_sub dateadd
    datediff day dayofmonth dayofweek dayofyear degrees desc desc_nulls_first desc_nulls_last endswith exp explode
    explode_outer factorial first first_value flatten floor greatest grouping grouping_id hash hex hour hypot ifnull
    initcap inline inline_outer isnan isnotnull isnull kurtosis last last_day last_value lcase least left length
    levenshtein ln log log10 log2 lower ltrim make_date make_timestamp map_concat map_entries map_from_arrays
    map_from_entries map_keys map_values max max_by md5 mean median min min_by minute mode month months_between
    named_struct nanvl nullif nvl nvl2 parse_json pmod posexplode posexplode_outer pow power quarter radians
    regexp_like replace reverse right rtrim second sha1 sign signum sin size skewness slice soundex split_part sqrt
    stack startswith stddev stddev_pop stddev_samp struct substr sum sum_distinct sumDistinct tan timestamp_millis
    timestamp_seconds trim try_add try_divide try_element_at try_to_timestamp ucase unbase64 unhex unix_millis
    unix_seconds var_pop var_samp variance weekday weekofyear xxhash64 year sequence array_repeat array_agg
    aggregate reduce repeat substring`,
  cl: `approx_count_distinct array_append array_contains array_join array_position array_remove array_sort
    bround conv date_format decode element_at encode exists filter forall format_number from_csv from_json
    from_unixtime from_utc_timestamp from_xml get_json_object instr json_tuple lag lead lpad map_filter next_day
    nth_value percentile percentile_approx regexp_extract regexp_replace round rpad session_window sha2
    sort_array split substring_index to_csv to_date to_json to_timestamp to_utc_timestamp transform
    transform_keys transform_values translate trunc try_variant_get unix_timestamp variant_get window`,
  ccl: "zip_with map_zip_with",
  lc: "concat_ws date_trunc format_string locate timestamp_diff timestamp_add call_udf call_function",
  l: `cume_dist current_catalog current_date current_timestamp current_user dense_rank input_file_name lit
    monotonically_increasing_id now ntile percent_rank rand randn rank row_number spark_partition_id uuid when`,
};
const SIGNATURE_OF = new Map(
  Object.entries(SIGNATURES).flatMap(([signature, names]) => names.split(/\s+/).map((name) => [name, signature])),
);
/** The keywords of the first arguments, where a signature has both letters. */
const LEADING_COLUMNS = /^(col\d?|str|string|srcCol|date|start|end|timestamp|timeColumn|left|right|v)$/;
const LEADING_LITERALS = /^(sep|format|substr|unit|udfName|funcName)$/;
const SPECIAL = /^(col|column|expr|broadcast|udf|pandas_udf)$/;
const AGGREGATES = /^(sum|avg|mean|min|max|count|first|last|collect_list|collect_set)$/;
const GENERATED_NAMES = new Map([
  ["explode", ["col"]],
  ["posexplode", ["pos", "col"]],
  ["window", ["window"]],
  ["inline", []],
  ["json_tuple", []],
  ["stack", []],
]);

export type Apply = (callee: Value, args: Value[], call: Call) => Value;

export function isSparkFunction(name: string): boolean {
  return SIGNATURE_OF.has(name) || SPECIAL.test(name);
}

/** Spark names an aggregate that has no alias after its call: `sum(amount)`. */
export function aggregate(call: Call, name: string, column: Column): Column {
  const spelled = name === "mean" ? "avg" : name;
  if (name === "count" && nameOf(column) === "*") return { ...combined(call, name, []), names: ["count(1)"] };
  const result = combined(call, spelled, [column]);
  return column.bare && nameOf(column) ? { ...result, names: [`${spelled}(${nameOf(column)})`] } : result;
}

function userDefined(name: string): Native {
  return callable((call) =>
    columnValue(combined(call, name, columnsIn(call, [...call.args, ...call.keywords.values()], "name"))),
  );
}

/** `udf(f)`, `@udf` and `@udf("string")` all end in a function of columns. */
function udf(call: Call, apply: Apply): Value {
  const [first] = [...call.args, call.keywords.get("f")];
  if (is(first, "function")) return userDefined(first.syntax.name);
  return callable((next) =>
    is(next.args[0], "function") ? udf(next, apply) : apply(userDefined("udf"), next.args, next),
  );
}

export function sparkFunction(name: string, apply: Apply): Native {
  return callable((call) => {
    const first = argument(call, 0, "col", "str");
    if (name === "broadcast") return frameIn(first) && first ? first : resultOf(call);
    if (name === "udf" || name === "pandas_udf") return udf(call, apply);
    if (name === "col" || name === "column" || name === "expr") {
      if (typeof first !== "string") return columnValue(toColumn(call, first, "name"));
      return columnValue(name === "expr" ? fromSql(call, first) : named(call, first));
    }
    if (AGGREGATES.test(name) && call.args.length === 1)
      return columnValue(aggregate(call, name, toColumn(call, first, "name")));
    const column = combined(call, name, argumentsOf(name, call, apply));
    const names = GENERATED_NAMES.get(name.replace("_outer", ""));
    const isSortKey = /^(asc|desc)/.test(name) && name !== "ascii";
    return columnValue(isSortKey ? { ...toColumn(call, first, "name"), print: column.print } : { ...column, names });
  });
}

function argumentsOf(name: string, call: Call, apply: Apply): Column[] {
  const signature = SIGNATURE_OF.get(name);
  const columnOf = (value: Value, isName: boolean): Column[] => {
    if (!is(value, "function")) return columnsIn(call, [value], isName ? "name" : "literal");
    // The parameters of a lambda stand for elements of columns that are already counted.
    const elements = value.syntax.parameters.map(() => columnValue(combined(call, "element", [])));
    return [toColumn(call, apply(value, elements, call), "literal")];
  };
  const positional = call.args.flatMap((value, at) => {
    if (signature) return columnOf(value, (signature[at] ?? signature.at(-1)) === "c");
    const columns = columnOf(value, at === 0);
    return at > 0 && typeof value === "string" ? columns.map((column) => ({ ...column, unclear: call.text })) : columns;
  });
  const namesColumn = (keyword: string): boolean => {
    if (signature === "c" || signature === "l") return signature === "c";
    return signature === "lc" ? !LEADING_LITERALS.test(keyword) : LEADING_COLUMNS.test(keyword);
  };
  const byKeyword = [...call.keywords].flatMap(([keyword, value]) => columnOf(value, namesColumn(keyword)));
  return [...positional, ...byKeyword, ...(call.args.length === 0 ? columnsIn(call, [], "name") : [])];
}
