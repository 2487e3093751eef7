import { groupBy } from "../../model/collections.ts";
import type { TableRef } from "../../model/task.ts";
import { textOf } from "../../yaml/mapping.ts";
import { writtenName } from "./namespace.ts";
import type { Flowgroup } from "./resolve.ts";

/** The form in which names are compared: no backticks, no spaces around parts, lower case. */
export function canonical(name: string): string {
  if (!/[`\s]/.test(name)) return name.toLowerCase();
  const parts = name.replaceAll("`", "").split(".");
  return parts.map((part) => part.trim().toLowerCase()).join(".");
}

/** All that a project's actions make: views, each seen by its own pipeline only, and tables, seen by all. */
export class Producers {
  private readonly root: string;
  private readonly views = new Map<string, Map<string, TableRef>>();
  private readonly tables = new Map<string, { table: TableRef; pipeline: string }>();
  /** `schema.table` → the tables of that name, in any catalog or none. */
  private shortNames: Map<string, TableRef[]> | undefined;

  constructor(root: string, flowgroups: Flowgroup[]) {
    this.root = root;
    for (const { pipeline, actions } of flowgroups) {
      for (const { fields } of actions) {
        const view = textOf(fields.target);
        if (view !== undefined) this.view(pipeline, view);
        const name = canonical(writtenName(fields) ?? "");
        if (name && !this.tables.has(name)) this.tables.set(name, { table: { name }, pipeline });
      }
    }
  }

  view(pipeline: string, written: string): TableRef {
    const name = canonical(written);
    const views = this.views.get(pipeline) ?? new Map<string, TableRef>();
    const view = views.get(name) ?? { name, transientIn: this.root + pipeline };
    this.views.set(pipeline, views.set(name, view));
    return view;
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

  /** `LIVE.x` is the view or table `x` of the same pipeline. */
  private live(pipeline: string, name: string): TableRef | TableRef[] | undefined {
    const view = this.views.get(pipeline)?.get(name);
    if (view) return view;
    const own = [...this.tables.values()].filter((t) => t.pipeline === pipeline && t.table.name.endsWith(`.${name}`));
    return own.length > 1 ? own.map(({ table }) => table) : own[0]?.table;
  }

  private named(shortName: string): TableRef[] {
    if (!this.shortNames) {
      const tables = [...this.tables.values()].map(({ table }) => table);
      this.shortNames = groupBy(tables, ({ name }) => name.split(".").slice(-2).join("."));
    }
    return this.shortNames.get(shortName) ?? [];
  }
}
