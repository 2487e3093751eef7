import { at, compareText, defined } from "../../model/collections.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { CREATES_TARGET, DECLARES_TARGET, EdgeWriter } from "../edge-rows.ts";
import { type Graph, type GraphTable, type GraphTask, NONE, type TaskGraph } from "../graph.ts";
import { bareTable, repositoryCatalog } from "../link/table-keys.ts";
import type { DescribedProject, Outline, TableKey, UnitTable } from "../link/topics.ts";
import { Strings } from "../strings.ts";
import { type EdgeRecord, type TableEffect, turnOf } from "../trace/edge-record.ts";
import { ProjectList } from "./project-list.ts";

/**
 * Makes a Graph of any set of units. Give it their outlines and then their edge records, each in discovery order, and
 * fill in `tables` before finishing.
 */
export class Assembly {
  readonly tables: GraphTable[] = [];
  /** Of each table but the temporary ones. */
  readonly indexes = new Map<TableKey, number>();
  readonly strings = new Strings();
  private readonly described: readonly DescribedProject[];
  private readonly projects: ProjectList;
  private readonly tasks: GraphTask[] = [];
  private readonly firstTasks = new Map<string, number>();
  private readonly rows = new EdgeWriter();
  private readonly gaps: Pick<Graph, "starExceptions" | "untraced" | "missingColumns"> = {
    starExceptions: {},
    untraced: [],
    missingColumns: [],
  };

  constructor(described: readonly DescribedProject[]) {
    this.described = described;
    this.projects = new ProjectList(described);
  }

  tableIndex(table: Pick<UnitTable, "key" | "name">): number {
    const index =
      (table.key === "" ? undefined : this.indexes.get(table.key)) ?? this.tables.push(bareTable(table)) - 1;
    if (table.key !== "") this.indexes.set(table.key, index);
    return index;
  }

  /** Gives the index that each of its tables has here. */
  addOutline(unit: string, outline: Outline): number[] {
    const { tables, tasks } = outline;
    const indexes = tables.map((table) => this.tableIndex(table));
    const indexOf = (table: number): number => at(indexes, table);
    const project = this.projects.addUnit(outline);
    this.firstTasks.set(unit, this.tasks.length);
    for (const task of tasks) {
      const placed = Object.assign({ project }, task);
      placed.reads = task.reads.map(indexOf);
      placed.writes = task.writes.map(indexOf);
      this.tasks.push(placed);
    }
    return indexes;
  }

  /** The outlines of all its `tasks` must be here. Gives what it does to each table, with names from `strings`. */
  addRecord(record: EdgeRecord): [table: number, effect: TableEffect][] {
    const { edges } = record;
    const tables = record.tables.map((table) => (table.key === "" ? NONE : this.tableIndex(table)));
    const turns = record.tables.map((table) => at(TURN_BITS, turnOf(table)));
    const tasks = record.tasks.map(([unit, index]) => (this.firstTasks.get(unit) ?? Number.NaN) + index);
    const texts = record.strings.map((text) => this.strings.indexOf(text));
    for (const row in record.starExceptions)
      this.gaps.starExceptions[this.rows.count + Number(row)] = record.starExceptions[row] as string[];
    this.rows.addRenumbered(edges, { tables, texts, tasks, turns });
    for (const gap of record.untraced) this.gaps.untraced.push({ ...gap, task: at(tasks, gap.task) });
    for (const missing of record.missingColumns) {
      const own = missing.tables.map((table) => at(tables, table));
      this.gaps.missingColumns.push({ ...missing, task: at(tasks, missing.task), tables: own });
    }
    const names = (own: number[] | undefined): number[] | undefined => own?.map((name) => at(texts, name));
    const effects: [table: number, effect: TableEffect][] = [];
    record.tables.forEach((own, table) => {
      const { changes, definedAt, fingerprints, rowsFingerprint, fields, onlyNamed, tags } = own;
      const written = names(own.written);
      const mentioned = names(own.mentioned);
      if (!(changes || written || mentioned || fields || onlyNamed)) return;
      const effect = { changes, definedAt, written, fingerprints, rowsFingerprint, mentioned, fields, onlyNamed, tags };
      effects.push([at(tables, table), effect]);
    });
    return effects;
  }

  /** The number of the next record's first row. */
  get rowCount(): number {
    return this.rows.count;
  }

  taskGraph(diagnostics: Diagnostic[]): TaskGraph {
    const { projects, tables, tasks, described } = this;
    const settings = {
      defaultCatalog: repositoryCatalog(described),
      unityCatalog: described[0]?.repository.unityCatalog,
    };
    return Object.assign({ projects: projects.list, tables, tasks, diagnostics }, defined(settings));
  }

  /** `columns` are in the order of `tables`, with names from `strings`. */
  graph(diagnostics: Diagnostic[], columns: Graph["columns"]): Graph {
    this.gaps.untraced.sort((a, b) => compareText(a.file, b.file) || a.line - b.line || a.task - b.task);
    const lineage = { strings: this.strings.list, columns, edges: this.rows.finish() };
    return Object.assign(this.taskGraph(diagnostics), lineage, this.gaps);
  }
}

const TURN_BITS = [DECLARES_TARGET, CREATES_TARGET, 0];

/** By file and line, each once. */
export function inFileOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const distinct = new Map(
    diagnostics.map((found) => [`${found.file}\n${found.line}\n${found.column}\n${found.message}`, found]),
  );
  return [...distinct.values()].sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}
