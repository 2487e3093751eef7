import { at, defined } from "../../model/collections.ts";
import type { Options } from "../../model/options.ts";
import type { ProjectFacts, TableFacts, TableRef } from "../../model/task.ts";
import type { CycleStyle, GraphTable } from "../graph.ts";

export interface LinkedProject extends ProjectFacts {
  format: string;
  options: Options;
  cycleStyle?: CycleStyle;
}

/** What USE has set, which beats the options. */
interface Namespace {
  catalog?: string;
  schema?: string;
}

/** Gives every table one index, however it is named. */
export class Tables {
  readonly list: GraphTable[] = [];
  /** The columns that options and project files give. */
  readonly givenColumns = new Map<number, string[]>();
  readonly defaultCatalog: string | undefined;
  private readonly indexes = new Map<string, number>();
  /** By project, scope and name. */
  private readonly transients: Map<string, Map<string, number>>[];
  /** Kept by name, so that a table which the `schema` option lists and no code uses is no node. */
  private readonly optionColumns = new Map<string, string[]>();
  private readonly models = new Set<string>();
  private readonly projects: readonly LinkedProject[];

  constructor(projects: readonly LinkedProject[], options: Options) {
    this.projects = projects;
    this.transients = projects.map(() => new Map());
    const catalogs = new Set(projects.flatMap((project) => catalogOf(project) ?? []));
    this.defaultCatalog = options.defaultCatalog?.toLowerCase() ?? (catalogs.size === 1 ? [...catalogs][0] : undefined);
    const noteModel = (ref: TableRef | undefined): void => {
      if (ref?.model && ref.transientIn === undefined) this.models.add(ref.name);
    };
    for (const { tasks, tables } of projects) {
      tables.forEach(noteModel);
      for (const task of tasks) {
        for (const sql of task.sql) noteModel(sql.output);
        task.writes?.forEach(noteModel);
      }
    }
    for (const [project, facts] of projects.entries()) {
      for (const table of facts.tables) this.describe(this.indexOf(table, project), table);
      for (const [name, columns] of Object.entries(facts.options.schema ?? {})) {
        const isPath = name.includes("/");
        const key = isPath ? pathKey(name) : this.fullName({ name: name.toLowerCase() }, project);
        this.optionColumns.set(key, columns);
      }
    }
    if (this.optionColumns.size > 0) for (const [key, index] of this.indexes) this.applyOptionColumns(key, index);
  }

  indexOf(ref: TableRef, project: number, namespace?: Namespace): number {
    if (ref.transientIn !== undefined) {
      const scopes = at(this.transients, project);
      const scope = scopes.get(ref.transientIn) ?? new Map<string, number>();
      if (scope.size === 0) scopes.set(ref.transientIn, scope);
      if (!scope.has(ref.name)) scope.set(ref.name, this.addTemporary(ref.name));
      return scope.get(ref.name) as number;
    }
    const fullName = ref.path ? ref.name : this.fullName(ref, project, namespace);
    const key = ref.path ? pathKey(fullName) : fullName;
    const known = this.indexes.get(key);
    if (known !== undefined) return known;
    const prefix = `${this.defaultCatalog}.`;
    const isDefault =
      !ref.path && this.defaultCatalog && fullName.startsWith(prefix) && fullName.includes(".", prefix.length);
    const name = isDefault ? fullName.slice(prefix.length) : fullName;
    return this.register(key, { name, fullName, type: ref.path ? "PATH" : "TABLE", external: true });
  }

  /** Whether anything so far has written or described a table of this name. */
  knows(ref: TableRef, project: number, namespace: Namespace): boolean {
    const key = this.fullName(ref, project, namespace);
    return this.indexes.has(key) || this.optionColumns.has(key);
  }

  addTemporary(name: string): number {
    return this.list.push(transientTable(name)) - 1;
  }

  /** Pairs each table that has a location with the path that names the same data. */
  pairLocations(): void {
    if (!this.list.some((table) => table.location !== undefined)) return;
    const paths = new Map<string, number>();
    for (const [index, table] of this.list.entries())
      if (table.type === "PATH") paths.set(trimLocation(table.name), index);
    for (const [index, table] of this.list.entries()) {
      const twin = table.location === undefined ? undefined : paths.get(trimLocation(table.location));
      if (twin === undefined || twin === index) continue;
      table.twin = twin;
      at(this.list, twin).twin = index;
    }
  }

  private fullName({ name, model }: TableRef, project: number, namespace?: Namespace): string {
    const facts = at(this.projects, project);
    let qualified = name;
    if (!name.includes(".")) {
      const isModel = model || this.models.has(name);
      const schema = namespace?.schema ?? (isModel ? undefined : facts.options.defaultSchema?.toLowerCase());
      if (!schema) return name;
      qualified = `${schema}.${name}`;
    }
    const catalog = namespace?.catalog ?? catalogOf(facts) ?? this.defaultCatalog;
    return catalog && qualified.indexOf(".") === qualified.lastIndexOf(".") ? `${catalog}.${qualified}` : qualified;
  }

  private register(key: string, table: GraphTable): number {
    const index = this.list.push(table) - 1;
    this.indexes.set(key, index);
    this.applyOptionColumns(key, index);
    return index;
  }

  private applyOptionColumns(key: string, index: number): void {
    const columns = this.optionColumns.get(key);
    if (columns) this.giveColumns(index, columns);
  }

  private giveColumns(index: number, columns: string[]): void {
    if (columns.length > 0)
      this.givenColumns.set(
        index,
        columns.map((column) => column.toLowerCase()),
      );
  }

  private describe(index: number, facts: TableFacts): void {
    const { type, location, owner, description, columnDescriptions, file } = facts;
    Object.assign(at(this.list, index), defined({ type, location, owner, description, columnDescriptions, file }));
    if (facts.seed) at(this.list, index).external = false;
    if (facts.columns) this.giveColumns(index, facts.columns);
  }
}

const catalogOf = (project: LinkedProject): string | undefined =>
  (project.options.defaultCatalog ?? project.defaultCatalog)?.toLowerCase();
const pathKey = (path: string): string => `\0path\0${path}`;
const transientTable = (name: string): GraphTable => ({
  name,
  fullName: name,
  type: "VIEW",
  external: false,
  transient: true,
});

export function trimLocation(location: string): string {
  let end = location.length;
  while (location[end - 1] === "/") end--;
  return location.slice(0, end);
}
