import {
  argument,
  type Call,
  callAt,
  callable,
  entriesOf,
  is,
  isText,
  type Native,
  resultOf,
  unknown,
  type Value,
} from "../values.ts";
import { columnsIn, columnValue, combined, frameIn, framesIn, named, type StringsAs, toColumn } from "./columns.ts";
import { aggregate } from "./functions.ts";
import { mergeInto } from "./merge.ts";
import type { Column, Frame, Step } from "./program.ts";
import { AT_RUN_TIME, brief, type Recorder } from "./recorder.ts";
import { tableWriter, writer } from "./writers.ts";

const UNCHANGED =
  /^(cache|persist|unpersist|checkpoint|localCheckpoint|repartition|repartitionByRange|coalesce|hint|withWatermark|observe|withMetadata|sortWithinPartitions)$/;
/** What these give is no DataFrame, though one may be made from it again. */
const ACTIONS =
  /^(collect|count|first|head|take|tail|show|display|printSchema|explain|isEmpty|toPandas|toArrow|toJSON|toLocalIterator|foreach|foreachPartition|approxQuantile|pandas_api|inputFiles)$/;
const FACTS = /^(columns|schema|dtypes|isStreaming|is_cached|storageLevel)$/;
const VIEWS = /^(create(OrReplace)?(Global)?TempView|registerTempTable)$/;

type Method = (spark: Recorder, frame: Frame, call: Call, name: string) => Frame | undefined;

export function frameValue(spark: Recorder, frame: Frame): Native {
  spark.blend ??= (values) => {
    const frames = framesIn(...values);
    return frameValue(spark, spark.frame(spark.run, frames, { step: "set", method: "either", byName: true }));
  };
  const value: Native & { frame: Frame } = {
    kind: "native",
    data: true,
    frame,
    blend: spark.blend,
    index(key, site) {
      if (typeof key === "string") return columnValue(named(site, key, frame));
      const call = callAt(site, [key]);
      return is(key, "unknown")
        ? unknown(value)
        : invoke(spark, value, frame, is(key, "list") ? "select" : "filter", call);
    },
    attribute(name, site) {
      if (name === "write" || name === "writeStream") return writer(spark, frame, name === "writeStream");
      if (name === "sparkSession" || name === "sql_ctx") return spark.run.library.named("spark");
      if (name === "rdd" || name === "stat") return unknown(value);
      if (FACTS.test(name)) return unknown();
      if (name === "na") return { kind: "native", attribute: (method) => value.attribute?.(`${method}na`, site) };
      // `df.amount` is a column and `df.select` a method; only a call tells them apart.
      const column = columnValue(named(site, name, frame));
      return { ...column, call: (call) => invoke(spark, value, frame, name, call) };
    },
  };
  return value;
}

/** The DataFrame that a value is, or one that stands for whatever unknown code made of it. */
export function toFrame(spark: Recorder, value: Value | undefined, site: Pick<Call, "line" | "text">): Frame {
  const options = spark.run.paths.optionsOf(value ?? null).map((option) => option.value);
  const frames = options
    .filter((option) => option !== null || options.length === 1)
    .map(
      (option) =>
        frameIn(option) ??
        spark.opaque(
          site,
          framesIn(option),
          `the DataFrame in \`${brief(site.text)}\` comes from code that could not be followed`,
        ),
    );
  return frames.length === 1 && frames[0]
    ? frames[0]
    : spark.frame(site, frames, { step: "set", method: "either", byName: true });
}

function invoke(spark: Recorder, self: Native, frame: Frame, name: string, call: Call): Value {
  const [first = null, ...rest] = call.args;
  if (UNCHANGED.test(name)) return self;
  if (ACTIONS.test(name)) return unknown(self);
  if (name === "transform") return spark.run.apply(first, [self, ...rest], call, call.keywords);
  if (name === "writeTo") return tableWriter(spark, frame, call);
  if (name === "mergeInto") return mergeInto(spark, frame, call);
  if (/^(groupBy|groupby|rollup|cube)$/.test(name))
    return grouped(spark, frame, columnsIn(call, call.args, "name"), name);
  if (name === "agg") return spark.run.call(grouped(spark, frame, [], name).attribute?.(name, call) ?? null, call);
  if (name === "randomSplit") return spark.run.paths.list(spark.run.paths.exactly(first)?.map(() => self) ?? [self]);
  if (VIEWS.test(name)) {
    const view = argument(call, 0, "name");
    const qualified = name.includes("Global") && isText(view) ? `global_temp.${view}` : view;
    spark.write(call, qualified, [{ frame, mode: "create", temporary: true }]);
    return null;
  }
  const method = METHODS.get(name);
  const inputs = [frame, ...framesIn(resultOf(call))];
  const reason = method
    ? `the arguments of ${name}() are only known at run time`
    : `${name}() is not followed at column level`;
  return frameValue(spark, method?.(spark, frame, call, name) ?? spark.opaque(call, inputs, reason));
}

function hasNames(columns: Column[]): boolean {
  return columns.every(({ names }) => names?.length !== 0);
}

export function select(spark: Recorder, frame: Frame, call: Call, columns: Column[]): Frame {
  if (hasNames(columns)) return spark.frame(call, [frame], { step: "select", columns });
  const inputs = [frame, ...columns.flatMap(({ collected }) => collected)];
  return spark.opaque(call, inputs, `it selects a list of columns ${AT_RUN_TIME}`);
}

export function restrict(
  spark: Recorder,
  frame: Frame,
  call: Call,
  step: Omit<Step & { step: "rows" }, "step">,
): Frame {
  return step.method === "filter" && step.columns.length === 0
    ? frame
    : spark.frame(call, [frame], { step: "rows", ...step });
}

function rows(use: "filter" | "group" | "sort", strings: StringsAs, keyword: string, position = 0): Method {
  return (spark, frame, call, name) => {
    const given = use === "sort" ? call.args : [argument(call, position, keyword) ?? null];
    const values = given.filter((value) => value !== null);
    return restrict(spark, frame, call, {
      method: name === "where" ? "filter" : name,
      use,
      columns: columnsIn(call, values, strings),
    });
  };
}

/** Two arguments, or a dictionary of them: `withColumn(a, b)` and `withColumns({a: b})`. */
function pairsOf(call: Call, ...keywords: [string, string]): [string, Value][] | undefined {
  const [first, second] = keywords.map((keyword, at) => argument(call, at, keyword));
  if (isText(first) && second !== undefined) return [[first.toLowerCase(), second]];
  if (!is(first, "dict") || first.open) return undefined;
  return entriesOf(first).map(([name, value]) => [String(name).toLowerCase(), value]);
}

const withColumns: Method = (spark, frame, call) => {
  const site = { line: call.line, text: call.written(1) ?? call.written(0) ?? call.text };
  const columns = pairsOf(call, "colName", "col")?.map(([name, value]) => ({
    ...toColumn(site, value, "name"),
    names: [name],
  }));
  return columns && spark.frame(call, [frame], { step: "withColumns", columns });
};

const rename: Method = (spark, frame, call) =>
  pairsOf(call, "existing", "new")?.reduce(
    (input: Frame | undefined, [from, to]) =>
      input && isText(to) ? spark.frame(call, [input], { step: "rename", from, to: to.toLowerCase() }) : undefined,
    frame,
  );

const drop: Method = (spark, frame, call) => {
  // A string here is one name, dots and all.
  const literal = (column: Column, at: number): Column =>
    isText(call.args[at]) ? { ...column, refs: [{ path: [call.args[at].toLowerCase()] }] } : column;
  const columns = columnsIn(call, call.args, "name").map(literal);
  const areNames = columns.every(({ bare, refs }) => bare && refs.length === 1);
  return areNames ? spark.frame(call, [frame], { step: "drop", columns }) : undefined;
};

const join: Method = (spark, frame, call, name) => {
  const other = toFrame(spark, argument(call, 0, "other"), { line: call.line, text: call.written(0) ?? call.text });
  const [on = null, how = name === "crossJoin" ? "cross" : "inner"] = [
    argument(call, 1, "on"),
    argument(call, 2, "how"),
  ];
  const keys = on === null ? [] : is(on, "list") && !on.open ? on.items.map(({ value }) => value) : [on];
  const using = keys.filter(isText).map((key) => key.toLowerCase());
  const columns = keys.filter((key) => !isText(key)).map((key) => toColumn(call, key, "name"));
  const kind = isText(how) ? how.toLowerCase().replace(/_|outer$/g, "") : "inner";
  return spark.frame(call, [frame, other], { step: "join", how: kind, using, columns });
};

const setOperation: Method = (spark, frame, call, method) => {
  const other = toFrame(spark, argument(call, 0, "other"), { line: call.line, text: call.written(0) ?? call.text });
  return spark.frame(call, [frame, other], { step: "set", method, byName: method === "unionByName" });
};

/** `fillna` and `replace` change values within a column, and never move one between columns. */
const patch: Method = (spark, frame, call, name) => {
  const value = argument(call, 0, "value", "to_replace");
  const subset = argument(call, name === "fillna" ? 1 : 2, "subset") ?? null;
  const keys = name === "fillna" && is(value, "dict") ? entriesOf(value).map(([key]) => key) : undefined;
  const names = keys ?? spark.run.paths.exactly(subset) ?? [subset];
  const site = { line: call.line, text: call.text.slice(call.text.lastIndexOf(`.${name.slice(0, 4)}`) + 1) };
  if (!names.every(isText) || (is(value, "dict") && value.open))
    return spark.frame(call, [frame], { step: "patch", change: combined(site, site.text, []) });
  const columns = names.map((column) => ({
    ...combined(site, site.text, [named(site, column)]),
    names: [column.toLowerCase()],
  }));
  return spark.frame(call, [frame], { step: "withColumns", columns });
};

const keepsSome: Method = (spark, frame, call, name) =>
  restrict(spark, frame, call, {
    method: `${name} ${call.args.filter((arg) => typeof arg === "number")}`,
    use: "filter",
    columns: [],
  });

const METHODS = new Map(
  Object.entries<Method>({
    select: (spark, frame, call) => select(spark, frame, call, columnsIn(call, call.args, "name")),
    selectExpr: (spark, frame, call) => select(spark, frame, call, columnsIn(call, call.args, "sql")),
    "withColumn withColumns": withColumns,
    "withColumnRenamed withColumnsRenamed": rename,
    drop,
    "filter where": rows("filter", "sql", "condition"),
    dropna: rows("filter", "name", "subset", 2),
    "dropDuplicates drop_duplicates dropDuplicatesWithinWatermark": rows("group", "name", "subset"),
    "orderBy sort": rows("sort", "name", ""),
    "distinct limit offset sample": keepsSome,
    "fillna replace replacena": patch,
    "join crossJoin": join,
    "union unionAll unionByName intersect intersectAll subtract exceptAll": setOperation,
    alias: (spark, frame, call) => {
      const name = argument(call, 0, "alias");
      return isText(name) ? spark.frame(call, [frame], { step: "alias", name: name.toLowerCase() }) : undefined;
    },
    toDF: (spark, frame, call) => {
      if (call.open || !call.args.every(isText)) return undefined;
      const names = call.args.map((name) => name.toLowerCase());
      return names.length > 0 ? spark.frame(call, [frame], { step: "toDF", names }) : frame;
    },
  }).flatMap(([names, method]) => names.split(" ").map((name): [string, Method] => [name, method])),
);

function grouped(spark: Recorder, frame: Frame, keys: Column[], method: string): Native {
  const aggregatesOf = (name: string, call: Call): Column[] | undefined => {
    const [first] = call.args;
    const of = (operation: string, column: string): Column =>
      aggregate({ ...call, text: `${operation}(${column})` }, operation, named(call, column));
    if (name === "count") return [{ ...of(name, "*"), names: [name] }];
    if (name !== "agg")
      return /^(sum|avg|mean|min|max)$/.test(name) && first && call.args.every(isText)
        ? call.args.map((column) => of(name, column))
        : undefined;
    if (!is(first, "dict")) return columnsIn(call, call.args, "name");
    const entries = entriesOf(first);
    const known = !first.open && entries.every(([, operation]) => isText(operation));
    return known ? entries.map(([column, operation]) => of(String(operation), String(column))) : undefined;
  };
  return {
    kind: "native",
    attribute: (name) =>
      callable((call) => {
        const aggregates = aggregatesOf(name, call);
        if (aggregates) {
          const groups = restrict(spark, frame, call, { method, use: "group", columns: keys });
          return frameValue(spark, select(spark, groups, call, [...keys, ...aggregates]));
        }
        const opaque = frameValue(spark, spark.opaque(call, [frame], `${name}() is not followed at column level`));
        return name === "pivot" ? { kind: "native", attribute: () => callable(() => opaque) } : opaque;
      }),
  };
}
