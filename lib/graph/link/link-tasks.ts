import { at, compareText, defined } from "../../model/collections.ts";
import { type Diagnostic, placed } from "../../model/diagnostic.ts";
import type { Options } from "../../model/options.ts";
import type { Task } from "../../model/task.ts";
import { taskCycleDiagnostics } from "../cycles.ts";
import type { Graph, GraphTable, GraphTask, TaskGraph } from "../graph.ts";
import { accessByTask, findDependencies, movesRows, type TaskAccess } from "./dependencies.ts";
import { lineIn, type Step, StepBinder } from "./steps.ts";
import { type LinkedProject, Tables } from "./tables.ts";

/** A graph of tasks, with what is needed to go on and trace its columns. */
export interface Linked {
  graph: TaskGraph;
  steps: Step[];
  givenColumns: Map<number, string[]>;
  untraced: Graph["untraced"];
}

export function linkProjects(projects: readonly LinkedProject[], options: Options, found: Diagnostic[]): Linked {
  const tables = new Tables(projects, options);
  const binder = new StepBinder(tables);
  const tasks = projects.flatMap((facts, project) => facts.tasks.map((task) => ({ task, project })));
  for (const [index, { task, project }] of tasks.entries()) binder.addTask(task, index, project);
  binder.finish();

  const access = accessByTask(binder.steps, tasks.length, binder.temporaries);
  const [taskName, groupName, pipelineName] = [namesApart(projects), namesApart(projects), namesApart(projects)];
  const graph: TaskGraph = {
    projects: projects.map(({ root, format, pipelines, defaultLevel, cycleStyle, attachment }) => ({
      root,
      format,
      pipelines,
      defaultLevel,
      ...defined({ cycleStyle, attachment }),
    })),
    tables: tables.list,
    tasks: tasks.map(({ task, project }, index) => ({
      name: taskName(task.name, project),
      group: groupName(task.group, project),
      pipeline: pipelineName(task.pipeline, project),
      project,
      ...describeTask(task, at(access, index), tables.list),
    })),
    dependencies: findDependencies(access, tables.list),
    diagnostics: [],
    ...defined({ defaultCatalog: tables.defaultCatalog, unityCatalog: options.unityCatalog }),
  };
  for (const task of graph.tasks) inheritFacts(task, graph.tables);
  graph.diagnostics = inOrder([
    ...found,
    ...projects.flatMap((project) => project.diagnostics),
    ...tasks.flatMap(({ task }) => scriptDiagnostics(task)),
    ...taskCycleDiagnostics(graph),
  ]);
  return { graph, steps: binder.steps, givenColumns: tables.givenColumns, untraced: binder.untraced };
}

/** Where two projects use one name, the later one's starts with its folder. */
function namesApart(projects: readonly LinkedProject[]): (name: string, project: number) => string {
  const owners = new Map<string, number>();
  return (name, project) => {
    if (!owners.has(name)) owners.set(name, project);
    return owners.get(name) === project ? name : `${at(projects, project).root}${name}`;
  };
}

function describeTask(
  task: Task,
  access: TaskAccess,
  tables: readonly GraphTable[],
): Omit<GraphTask, "name" | "group" | "pipeline" | "project"> {
  const { file, line, entity, aliases, tags, owner, description } = task;
  const external = [...access.reads.values()].flatMap(({ table, spelling }) => {
    const { external: isExternal, name, twin } = at(tables, table);
    return isExternal && (twin === undefined || at(tables, twin).external) ? [spelling ?? name] : [];
  });
  const onlyDeclares =
    task.session !== undefined &&
    access.reads.size === 0 &&
    access.writes.size > 0 &&
    ![...access.writes.values()].some(movesRows);
  return {
    file,
    line,
    entity,
    reads: [...access.reads.keys()],
    writes: [...access.writes.keys()],
    external,
    ...defined({ declaration: onlyDeclares || undefined, aliases, tags, owner, description }),
  };
}

function inheritFacts(
  { writes, owner, description, file, declaration }: GraphTask,
  tables: readonly GraphTable[],
): void {
  for (const index of writes) {
    const table = at(tables, index);
    if (owner) table.owner ??= owner;
    if (description) table.description ??= description;
    if (!declaration || table.external) table.file ??= file;
  }
}

function scriptDiagnostics(task: Task): Diagnostic[] {
  // The tasks of one script share its diagnostics, so the one that starts it reports them.
  return task.sql.flatMap((sql) =>
    sql.range?.[0]
      ? []
      : sql.script.diagnostics.map((found) => placed({ ...found, line: lineIn(sql, found.line) }, sql.file)),
  );
}

/** By file and line, each once. */
export function inOrder(diagnostics: Diagnostic[]): Diagnostic[] {
  const distinct = new Map(
    diagnostics.map((found) => [`${found.file}\n${found.line}\n${found.column}\n${found.message}`, found]),
  );
  return [...distinct.values()].sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}
