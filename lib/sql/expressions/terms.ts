import type { Clause, ColumnPath, Expression, IndirectUse, Output, Query, Star } from "../../model/query.ts";
import type { Cursor } from "../cursor.ts";
import { COLUMN } from "../fingerprint.ts";

/** What an expression mentions, gathered while it is read. There is no tree: readers return only a fingerprint. */
export class Terms {
  readonly first: number;
  readonly line: number;
  refs: ColumnPath[] = [];
  subqueries: Query[] | undefined;
  exists: Query[] | undefined;
  stars: Star[] | undefined;
  windows: string[] | undefined;
  /** The name that what was last read would give its column. */
  name: string | undefined;
  aggregates = false;
  /** Inside `[a:b]` or `{k: v}`, where a colon starts no JSON path. */
  colonEnds = false;
  /** In `POSITION(a IN b)`, where IN is no operator. */
  inEnds = false;
  /** In `INTERVAL 1 DAY`, where the unit belongs to the interval. */
  unitEnds = false;

  constructor(p: Cursor) {
    this.first = p.at;
    this.line = p.line();
  }

  addSubquery(query: Query): void {
    this.subqueries ??= [];
    this.subqueries.push(query);
  }

  addStar(star: Star): void {
    this.stars ??= [];
    this.stars.push(star);
  }

  addWindow(name: string): void {
    this.windows ??= [];
    this.windows.push(name);
  }

  add(expression: Expression): void {
    for (const ref of expression.refs) this.refs.push(ref);
    for (const query of expression.subqueries ?? []) this.addSubquery(query);
    for (const star of expression.stars ?? []) this.addStar(star);
    for (const name of expression.windows ?? []) this.addWindow(name);
    if (expression.exists) this.exists = [...(this.exists ?? []), ...expression.exists];
  }

  /** The expression that ends just before the cursor. */
  output(p: Cursor, print: number): Output {
    if (print === COLUMN && this.refs.length === 1) return { line: this.line, refs: this.refs };
    const output = this.computed(p.textFrom(this.first), print);
    if (this.name !== undefined) output.name = this.name;
    return output;
  }

  computed(text: string, print: number): Output {
    return this.withExtras<Output>({ line: this.line, refs: this.refs, text, print });
  }

  clause(use: IndirectUse, print: number): Clause {
    return this.withExtras<Clause>({ line: this.line, refs: this.refs, print, use });
  }

  private withExtras<Result extends Expression>(expression: Result): Result {
    if (this.subqueries) expression.subqueries = this.subqueries;
    if (this.exists) expression.exists = this.exists;
    if (this.stars) expression.stars = this.stars;
    if (this.windows) expression.windows = this.windows;
    return expression;
  }
}

export function readsTables(expression: Expression): boolean {
  return expression.subqueries !== undefined || expression.exists !== undefined;
}

export function isConstant(expression: Expression): boolean {
  return expression.refs.length === 0 && expression.stars === undefined && !readsTables(expression);
}
