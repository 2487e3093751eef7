import { groupBy } from "../../model/collections.ts";
import type { TableRef } from "../../model/task.ts";

/** The canonical names of what a flowgroup's actions make. */
export interface Products {
  pipeline: string;
  views: string[];
  tables: string[];
}

/** All that a project's actions make: views, each seen by its own pipeline only, and tables, seen by all. */
export class Producers {
  private readonly views = new Map<string, Map<string, TableRef>>();
  private readonly tables = new Map<string, { table: TableRef; pipeline: string }>();
  /** `schema.table` → the tables of that name, in any catalog or none. */
  private shortNames: Map<string, TableRef[]> | undefined;
  private readonly unmatched: TableRef[] = [];

  constructor(root: string, flowgroups: readonly Products[]) {
    for (const { pipeline, views: made, tables } of flowgroups) {
      const views = this.views.get(pipeline) ?? new Map<string, TableRef>();
      const transientIn = root + pipeline;
      this.views.set(pipeline, views);
      for (const name of made) views.set(name, { name, transientIn });
      for (const name of tables) if (!this.tables.has(name)) this.tables.set(name, { table: { name }, pipeline });
    }
  }

  /** What a canonical name means in a pipeline: a view or a table, the tables that it could be, or nothing. */
  match(pipeline: string, name: string): TableRef | TableRef[] | undefined {
    const view = this.views.get(pipeline)?.get(name);
    if (view) return view;
    const dot = name.indexOf(".");
    if (dot < 0) return undefined;
    const rest = name.slice(dot + 1);
    if (rest.includes(".")) {
      const exact = this.tables.get(name);
      if (exact) return exact.table;
      const [only, another] = this.named(rest);
      return only?.name === rest && !another ? only : undefined;
    }
    const found = this.named(name);
    if (found.length) return found.length > 1 ? found : found[0];
    return name.startsWith("live.") ? this.live(pipeline, rest) : undefined;
  }

  /** Keeps a two-part name that matched nothing, for `matchSideTables`. */
  retryLater(table: TableRef): TableRef {
    if (table.name.split(".").length === 2) this.unmatched.push(table);
    return table;
  }

  /** Gives each name that was kept the catalog of the one side table that it fits. */
  matchSideTables(sideTables: readonly string[]): void {
    const byShortName = groupBy(new Set(sideTables.filter((name) => name.split(".").length === 3)), shortName);
    for (const table of this.unmatched) {
      const [only, another] = byShortName.get(table.name) ?? [];
      if (only !== undefined && another === undefined) table.name = only;
    }
  }

  /** `LIVE.x` is the view or table `x` of the same pipeline. */
  private live(pipeline: string, name: string): TableRef | TableRef[] | undefined {
    const view = this.views.get(pipeline)?.get(name);
    if (view) return view;
    const own = [...this.tables.values()].filter((t) => t.pipeline === pipeline && t.table.name.endsWith(`.${name}`));
    return own.length > 1 ? own.map(({ table }) => table) : own[0]?.table;
  }

  private named(short: string): TableRef[] {
    if (!this.shortNames) {
      const tables = [...this.tables.values()].map(({ table }) => table);
      this.shortNames = groupBy(tables, ({ name }) => shortName(name));
    }
    return this.shortNames.get(short) ?? [];
  }
}

function shortName(name: string): string {
  return name.split(".").slice(-2).join(".");
}
