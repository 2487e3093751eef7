import { redact, withoutCredentials } from "../model/credentials/redact.ts";
import type { LocalDiagnostic } from "../model/diagnostic.ts";
import type { Cte, Expression, Projection, Query, TableSource, WithClause } from "../model/query.ts";
import type { ParsedStatement, Script, StatementOutline, TableMention, Write, WriteTarget } from "../model/script.ts";

/**
 * Outlines each statement. It can be run again.
 * Every language's statements pass through here, so this is where paths and expressions lose their credentials.
 */
export function assembleScript(statements: ParsedStatement[], diagnostics: LocalDiagnostic[]): Script {
  for (const diagnostic of diagnostics) diagnostic.message = redact(diagnostic.message);
  return { outline: statements.map((statement) => outlineOf(statement, new Walk(true))), statements, diagnostics };
}

/** The tables that a statement reads, before its script is assembled. */
export const readsOf = (statement: ParsedStatement): TableMention[] => outlineOf(statement, new Walk(false)).reads;

/** Also marks which names are CTEs, and which CTEs are recursive. */
function outlineOf(statement: ParsedStatement, walk: Walk): StatementOutline {
  const { line, use, drops, untraced, writes = [], query } = statement;
  walk.within(statement, () => {
    for (const write of writes) {
      if (write.path) write.name = withoutCredentials(write.name);
      if (write.location) write.location = withoutCredentials(write.location);
      if (write.comment) write.comment = redact(write.comment);
      if (write.query) walk.query(write.query);
      for (const output of write.partition ?? []) walk.expression(output);
    }
    if (query) walk.query(query);
  });
  const reads = [...walk.reads.values()].sort((a, b) => a.line - b.line);
  const outline: StatementOutline = { line, reads, writes: writes.map(targetOf) };
  if (query) outline.returnsRows = true;
  if (statement.file) outline.file = statement.file;
  if (statement.routine) outline.routine = statement.routine;
  if (statement.schema) outline.schema = statement.schema;
  if (use) outline.use = use;
  if (drops) outline.drops = drops;
  if (untraced !== undefined) outline.untraced = untraced;
  return outline;
}

/** Field by field, which is several times quicker than leaving the others out. */
function targetOf({ name, line, path, mode, temporary, type, location, comment, widens }: Write): WriteTarget {
  const target: WriteTarget & Pick<Write, "widens"> = path ? { name, line, path, mode } : { name, line, mode };
  if (temporary) target.temporary = temporary;
  if (type) target.type = type;
  if (location !== undefined) target.location = location;
  if (comment !== undefined) target.comment = comment;
  if (widens) target.widens = widens;
  return target;
}

/** The CTEs of one WITH, and how far their definitions have been walked. */
interface Scope {
  ctes: Cte[];
  positions: Map<string, number>;
  recursive: boolean;
  /** The CTE being walked, or their count once in the body. */
  current: number;
  /** In a branch after the first of the current CTE's union, where it may read itself with no RECURSIVE. */
  inLaterBranch: boolean;
  /** Its first branch reads a table of its own name, so the later ones do too. */
  shadows: boolean;
  /** For each CTE, those of this WITH that it reads. Kept only under RECURSIVE. */
  uses: number[][];
}

class Walk {
  readonly reads = new Map<string, TableMention>();
  private readonly scopes: Scope[] = [];
  /** Lowering shares queries between writes and columns. */
  private readonly seen = new Set<Query>();
  private readonly redactsExpressions: boolean;

  constructor(redactsExpressions: boolean) {
    this.redactsExpressions = redactsExpressions;
  }

  within({ ctes, recursive }: WithClause, walkBody: () => void): void {
    if (ctes === undefined) {
      walkBody();
      return;
    }
    const positions = new Map<string, number>();
    const scope: Scope = {
      ctes,
      positions,
      recursive: recursive === true,
      current: 0,
      inLaterBranch: false,
      shadows: false,
      uses: recursive ? ctes.map(() => []) : [],
    };
    if (recursive) for (const [position, cte] of ctes.entries()) positions.set(cte.name, position);
    this.scopes.push(scope);
    for (const cte of ctes) {
      scope.shadows = false;
      this.query(cte.query, scope);
      scope.inLaterBranch = false;
      positions.set(cte.name, scope.current++);
    }
    if (recursive) markCycles(scope);
    walkBody();
    this.scopes.pop();
  }

  query(query: Query, defining?: Scope): void {
    if (this.seen.has(query)) return;
    this.seen.add(query);
    if (query.ctes) this.within(query, () => this.body(query, defining));
    else this.body(query, defining);
  }

  expression(expression: Expression): void {
    const { text, subqueries, exists, stars } = expression;
    if (text && this.redactsExpressions) expression.text = redact(text);
    if (subqueries) for (const query of subqueries) this.query(query);
    if (exists) for (const query of exists) this.query(query);
    if (stars) for (const star of stars) this.projection(star);
  }

  private body(query: Query, defining: Scope | undefined): void {
    if (query.kind === "set") {
      for (const branch of query.branches) {
        this.query(branch, defining?.inLaterBranch ? undefined : defining);
        if (defining) defining.inLaterBranch = true;
      }
    } else {
      for (const source of query.from) {
        if (source.kind === "table") this.table(source);
        else this.query(source.query);
      }
    }
    if (query.kind === "select") {
      for (let index = 0; index < query.outputs.length; index++) this.projection(query.outputs[index] as Projection);
      if (query.windows) for (const window of query.windows) this.expression(window);
    }
    if (query.clauses) for (const clause of query.clauses) this.expression(clause);
  }

  private projection(projection: Projection): void {
    if (!("star" in projection)) this.expression(projection);
    else {
      if (projection.value) this.expression(projection.value);
      for (const output of projection.replace ?? []) this.expression(output);
    }
  }

  private table(source: TableSource): void {
    if (source.path) source.name = withoutCredentials(source.name);
    const { name, line, path } = source;
    if (!path && !source.target && this.isCte(name)) {
      source.cte = true;
      return;
    }
    if (source.cte) delete source.cte;
    const key = path ? `/${name}` : name;
    if (source.target || (this.reads.get(key)?.line ?? Number.POSITIVE_INFINITY) <= line) return;
    this.reads.set(key, path ? { name, line, path } : { name, line });
  }

  private isCte(name: string): boolean {
    for (let depth = this.scopes.length - 1; depth >= 0; depth--) {
      const scope = this.scopes[depth];
      if (scope === undefined) continue;
      const current = scope.ctes[scope.current];
      const position = scope.positions.get(name);
      if (current?.name === name && (position === undefined || position === scope.current)) {
        if (!scope.inLaterBranch) scope.shadows = true;
        if (scope.recursive ? !scope.inLaterBranch && current.query.kind !== "set" : scope.shadows) continue;
        current.recursive = true;
        return true;
      }
      if (position === undefined) continue;
      if (scope.recursive) scope.uses[scope.current]?.push(position);
      return true;
    }
    return false;
  }
}

/** Marks the CTEs that read themselves through others. Every such cycle passes through a read of a later CTE. */
function markCycles({ ctes, uses }: Scope): void {
  if (!uses.some((used, position) => used.some((other) => other > position))) return;
  for (const [start, cte] of ctes.entries()) {
    const reached = new Set(uses[start]);
    for (const position of reached) for (const next of uses[position] ?? []) reached.add(next);
    if (reached.has(start)) cte.recursive = true;
  }
}
