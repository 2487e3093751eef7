import type { Calls } from "../../model/calls.ts";
import { joinFields } from "../../model/fields.ts";
import { gapOf } from "../../model/gap.ts";
import { addHashes, hashText, mix } from "../../model/hash.ts";
import type { Clause, ColumnPath, Expression, Output, Projection, Query, RefUse, Star } from "../../model/query.ts";
import { topFields } from "../../model/struct-types.ts";
import { STAR } from "../graph.ts";
import type { TraceContext } from "./context.ts";
import { type Input, originsOfField, takenAs } from "./fields.ts";
import { areSameOrigins, originAt } from "./origins.ts";
import { mismatch } from "./positions.ts";
import {
  type Column,
  computedFrom,
  listed,
  merged,
  originsOf,
  pick,
  type Relation,
  type Usage,
  unknownColumn,
} from "./relation.ts";
import { knownColumn, type Resolved, resolve, resolvedTo, type Scope, sourceNamed } from "./scope.ts";
import { modified } from "./stars.ts";
import { withStep } from "./steps.ts";
import { fieldsOfValue } from "./struct-types.ts";

/** One SELECT whose FROM has been read: all that its outputs and clauses are traced against. */
export interface Frame {
  context: TraceContext;
  scope: Scope;
  usage: Usage;
  /** What a bare `*` lists. */
  visible: readonly Column[];
  subquery(query: Query): Relation;
}

export function traceOutputs(frame: Frame, outputs: readonly Projection[]): Column[] {
  const columns: Column[] = [];
  for (let index = 0; index < outputs.length; index++) {
    const output = outputs[index] as Projection;
    if ("star" in output) {
      for (const column of expandStar(frame, output, output.unused ? usedNames(frame, outputs) : [])) {
        if (column.star && isSameStar(columns.at(-1), column)) continue;
        const isCopied = frame.context.steps && !output.value;
        columns.push(
          isCopied ? withStep(frame.context, column, [...(output.of ?? []), STAR].join("."), output.line) : column,
        );
      }
      continue;
    }
    const column = traceOutput(frame, output, columns.length);
    columns.push(column);
    if (output.name === undefined) continue;
    frame.scope.aliases ??= new Map();
    frame.scope.aliases.set(column.name, { column, shadows: mentions(output, column.name) });
  }
  frame.context.spend(columns.length);
  return columns;
}

function mentions({ refs }: Expression, name: string): boolean {
  for (let index = 0; index < refs.length; index++) if (lastOf(refs[index] as ColumnPath) === name) return true;
  return false;
}

const lastOf = (ref: ColumnPath): string => ref[ref.length - 1] ?? "";

/** `SELECT *` over a self-join would otherwise double its unknown columns with each CTE. */
function isSameStar(earlier: Column | undefined, { origins, star }: Column): boolean {
  if (!earlier?.star || !star || !areSameOrigins(earlier.origins, origins)) return false;
  const [before, after] = [earlier.star, star].map(
    ({ except = [], pattern, lastResort, renamed }) => `${[...except]} ${pattern?.source} ${lastResort} ${renamed}`,
  );
  return before === after;
}

const INTACT: RefUse = { intact: true };

export function traceOutput(frame: Frame, output: Output, position: number): Column {
  const ref = output.refs[0];
  const isBare = output.text === undefined && ref !== undefined && output.refs.length === 1;
  const name = output.name ?? (isBare ? lastOf(ref) : `_col_${position}`);
  if (!isBare) {
    const hiding = output.subqueries && columnForVariable(frame, output.subqueries[0], output.text);
    if (hiding) return { name, origins: hiding.origins, fingerprint: hiding.fingerprint };
    return computed(frame, name, output, inputsOf(frame, output));
  }
  const { columns, plain, field } = resolveRef(frame, ref, output.line);
  const column = columns[0];
  if (plain && column) {
    const copy = column.name === name ? column : { name, origins: column.origins, fingerprint: column.fingerprint };
    if (!frame.context.steps) return copy;
    return withStep(frame.context, copy, ref.join(".") + (ref.at(-1) === name ? "" : ` AS ${name}`), output.line);
  }
  return computed(
    frame,
    name,
    { line: output.line, refs: output.refs, text: ref.join("."), fingerprint: hashText(lastOf(ref)) },
    field && column ? [takenAs(column, originsOfField(column.origins, field), INTACT)] : columns,
  );
}

/** The column that a name means although a variable has it too. With `text`, only where that is just the name. */
function columnForVariable({ scope }: Frame, query: Query | undefined, text?: string): Column | undefined {
  const name = query?.kind === "select" ? query.variable : undefined;
  return name !== undefined && (text?.toLowerCase() ?? name) === name ? knownColumn(scope, name) : undefined;
}

export function traceClause(frame: Frame, clause: Clause, outputs: readonly Column[]): void {
  const { use, afterOutputs, ordinals, line } = clause;
  frame.scope.reading = use === "sort" ? "sorting" : use === "group" || afterOutputs ? "grouping" : "where";
  frame.scope.outputs = outputs;
  const inputs = inputsOf(frame, clause);
  if (clause.onlyNames) {
    frame.context.named(inputs);
    return;
  }
  const firstStar = ordinals ? outputs.findIndex((column) => column.star) : -1;
  for (const ordinal of ordinals ?? []) {
    const column = outputs[firstStar >= 0 ? Math.min(ordinal - 1, firstStar) : ordinal - 1];
    if (column) inputs.push(column);
    else if (ordinal > outputs.length)
      frame.context.untraced(mismatch(`it ${use}s by column ${ordinal} of a query that gives ${outputs.length}`), line);
  }
  frame.usage.indirect.push({
    origins: originsOf(inputs),
    use,
    place: frame.context.place(line),
  });
  frame.usage.fingerprint = addHashes(
    frame.usage.fingerprint,
    fingerprintOf(mix(hashText(use), clause.fingerprint ?? 0), inputs),
  );
}

function fingerprintOf(shape: number, inputs: readonly Column[]): number {
  let fingerprint = shape;
  for (let index = 0; index < inputs.length; index++)
    fingerprint = mix(fingerprint, (inputs[index] as Column).fingerprint);
  return fingerprint;
}

function computed(frame: Frame, name: string, expression: Expression, inputs: readonly Input[]): Column {
  const { task, file, line } = frame.context.place(expression.line);
  const origins = computedFrom(inputs, { task, file, line, text: expression.text ?? "" }, expression.constantFields);
  frame.context.spend(origins.length);
  const column = { name, origins, fingerprint: fingerprintOf(expression.fingerprint ?? 0, inputs) };
  return frame.context.steps ? withStep(frame.context, column, expression.text ?? "", expression.line) : column;
}

/** The columns that go into an expression's value. */
function inputsOf(frame: Frame, expression: Expression, seenWindows?: Set<string>): Input[] {
  const inputs: Input[] = [];
  const { refs, within } = expression;
  const { masks } = frame.context;
  const uses = expression.uses?.length === refs.length ? expression.uses : undefined;
  for (let index = 0; index < refs.length; index++) {
    const ref = refs[index] as ColumnPath;
    const use = uses?.[index];
    const first = inputs.length;
    const { columns, plain, row, field } = resolveRef(frame, ref, expression.line);
    const isRow = row !== undefined && takesRow(expression, ref);
    const taken = isRow ? row : columns;
    for (let position = 0; position < taken.length; position++) {
      const column = taken[position] as Column;
      if (!use && !field) inputs.push(column);
      else if (isRow || !(plain || field)) inputs.push(takenAs(column, column.origins, { into: use?.into }));
      else inputs.push(takenAs(column, originsOfField(column.origins, joinFields(field, use?.field)), use));
    }
    if (within) masks.apply(within[index], inputs, first);
    // `a.x` and `a.y` have one source, but are not one value.
    if (!plain && ref.length > 1) inputs.push({ name: "", origins: [], fingerprint: hashText(lastOf(ref)) });
  }
  if (expression.stars || expression.subqueries || expression.exists || expression.windows)
    addNested(inputs, frame, expression, seenWindows);
  return inputs;
}

/** Adds what an expression takes from its stars, subqueries and named windows. */
function addNested(inputs: Input[], frame: Frame, expression: Expression, seenWindows?: Set<string>): void {
  const add = (columns: readonly Column[], calls?: Calls): void => {
    const first = inputs.length;
    for (const column of columns) inputs.push(column);
    frame.context.masks.apply(calls, inputs, first);
  };
  for (const star of expression.stars ?? []) add(expandStar(frame, star, []), star.within);
  for (const [index, query] of (expression.subqueries ?? []).entries()) {
    const calls = expression.subqueriesWithin?.[index];
    const hiding = columnForVariable(frame, query);
    if (hiding) {
      add([hiding], calls);
      continue;
    }
    const { columns, usage } = frame.subquery(query);
    add([...listed(columns), rowsOf(usage)], calls);
  }
  for (const query of expression.exists ?? []) add([rowsOf(frame.subquery(query).usage)]);
  for (const name of expression.windows ?? []) {
    const window = frame.scope.windows.find((candidate) => candidate.name === name);
    const seen = seenWindows ?? new Set<string>();
    if (!window || seen.has(name)) continue;
    const keys = inputsOf(frame, window, seen.add(name));
    add([{ ...merged(name, keys), fingerprint: fingerprintOf(window.fingerprint ?? 0, keys) }]);
  }
}

const ROW_ARGUMENT = /\b(?:to_jsonb?|to_json_string|row_to_json|jsonb?_agg|hstore)\s*\(\s*["`]?(\w+)["`]?\s*[,)]/gi;

/** In `to_json(orders)`, the name is the table's and not that of a column that it might have. */
function takesRow({ text = "" }: Expression, [name]: ColumnPath): boolean {
  return [...text.matchAll(ROW_ARGUMENT)].some((match) => match[1]?.toLowerCase() === name);
}

/** A subquery's filters change the value without being a source of it. */
function rowsOf(usage: Usage): Column {
  return { name: "", origins: [], fingerprint: usage.fingerprint };
}

/** Columns that a table has although no list of its columns shows them. */
const PSEUDO_COLUMN =
  /^(?:_table_suffix|_partition(?:time|date)|_file_name|_metadata|_change_type|_commit_(?:version|timestamp)|_rescued_data|metadata\$\w+|\$path|ctid|xmin|xmax|tableoid|rowid|ora_rowscn)$/;

function onlyTable({ sources }: Scope): number | undefined {
  const tables = sources.filter((source) => source.table !== undefined);
  return tables.length === 1 ? tables[0]?.table : undefined;
}

function resolveRef({ scope, context, visible }: Frame, ref: ColumnPath, line: number): Resolved {
  const found = resolve(scope, ref);
  if (found && "columns" in found) {
    context.named(found.columns);
    if (found.assumed) context.assumed(ref[0] ?? "", line);
    return found;
  }
  const name = found?.name ?? ref[0] ?? "";
  // `$2` and `#2` are the second column.
  const numbered = found ? listed(found.lacking.columns) : visible;
  const nth = /^[$#]\d+$/.test(name) ? numbered[Number(name.slice(1)) - 1] : undefined;
  if (nth) {
    context.named([nth]);
    return resolvedTo([nth], ref.at(-1) === name);
  }
  const isPseudo = PSEUDO_COLUMN.test(name);
  const table = found ? found.lacking.table : isPseudo ? onlyTable(scope) : undefined;
  if (table === undefined) return resolvedTo([unknownColumn(name, context.missing(name, table, line))], true);
  // The query says outright which table it means, and the list of columns may be what is out of date.
  if (!isPseudo) context.untraced(context.missing(name, table, line), line);
  const origins = [originAt(table, name)];
  return resolvedTo([{ name, origins, fingerprint: hashText(name) }], ref.at(-1) === name);
}

function expandStar(frame: Frame, star: Star, used: readonly string[]): readonly Column[] {
  const pattern = star.pattern === undefined ? undefined : frame.context.columnPattern(star.pattern);
  if (star.pattern !== undefined && !pattern)
    return [unknownColumn(STAR, gapOf("unsupported", `the column pattern ${star.pattern} cannot be matched`))];
  const replacements = (star.replace ?? []).map((output, position) => traceOutput(frame, output, position));
  const all = starColumns(frame, star);
  const columns = star.withHidden ? all : withoutHidden(frame, all);
  if (star.strict) nameModified(frame, star, columns);
  const result = modified(columns, star, pattern, [...(star.except ?? []), ...used], replacements);
  // A pivot groups by all that it keeps.
  if (star.unused) frame.context.named(result);
  return result;
}

function withoutHidden({ scope, context }: Frame, columns: readonly Column[]): readonly Column[] {
  let shown = columns;
  for (const { table, columns: own } of scope.sources) {
    const hidden = table === undefined ? undefined : context.hiddenColumns(table);
    if (hidden?.length) shown = shown.filter((column) => !hidden.includes(column.name) || !own.includes(column));
  }
  return shown;
}

/** `* EXCEPT (a) REPLACE (1 AS b) RENAME (c AS d)` needs `a`, `b` and `c`. */
function nameModified({ context }: Frame, star: Star, columns: readonly Column[]): void {
  const { except = [], replace = [], rename = [], line } = star;
  const names = new Set([...except, ...replace.flatMap(({ name }) => name ?? []), ...rename.map(([from]) => from)]);
  context.named(columns.filter(({ name }) => names.has(name)));
  if (columns.some((column) => column.star)) return;
  for (const { name } of columns) names.delete(name);
  for (const name of names) context.missing(name, undefined, line);
}

function starColumns(frame: Frame, { of, value, line, lastResort, each, fields }: Star): readonly Column[] {
  const fieldsOf = (expression: Expression): Column[] => {
    const { name, origins, fingerprint } = computed(frame, STAR, expression, inputsOf(frame, expression));
    return withDeclaredFields(frame, { name, origins, fingerprint, star: { lastResort, fields: fields ?? !value } });
  };
  if (value && each) {
    const others = inputsOf(frame, { ...value, stars: undefined });
    return (value.stars ?? [])
      .slice(0, 1)
      .flatMap((star) => expandStar(frame, star, []))
      .map((column) => ({ ...column, ...computed(frame, column.name, value, [column, ...others]) }));
  }
  if (value) return fieldsOf(value.text === undefined ? { ...value, text: value.refs[0]?.join(".") } : value);
  if (!of) return frame.visible;
  const source = sourceNamed(frame.scope, of.join("."));
  if (!source) return fieldsOf({ line, refs: [of], uses: [{ intact: true }], text: `${of.join(".")}.*` });
  // `x.*` for `UNNEST(a) AS x` asks for the fields that a bare `*` leaves out.
  const hidden = source.columns.find((column) => column.star?.lastResort);
  if (!hidden || !source.columns.some((column) => column.name === source.name)) return listed(source.columns);
  return withDeclaredFields(frame, { ...hidden, star: { fields: hidden.star?.fields } });
}

/** Spells out a star over the fields of a struct whose type is known. One that `*` does not list only learns their names. */
function withDeclaredFields({ context }: Frame, column: Column): Column[] {
  const names = column.star?.fields ? topFields(fieldsOfValue(column, context.declaredFields)) : [];
  if (names.length === 0) return [column];
  if (column.star?.lastResort) return [{ ...column, star: { ...column.star, includes: new Set(names) } }];
  return names.map((name) => pick(column, name));
}

/** The names of the columns that a pivot's outputs use up. */
function usedNames(frame: Frame, outputs: readonly Projection[]): string[] {
  return outputs.flatMap((output) => {
    const expression = "star" in output ? output.value : output;
    const starred = (expression?.stars ?? []).flatMap((star) =>
      expandStar(frame, star, []).map((column) => column.name),
    );
    return [...(expression?.refs ?? []).flatMap((ref) => ref.slice(-1)), ...starred];
  });
}
