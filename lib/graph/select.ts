import { at } from "../model/collections.ts";
import type { DagQuery } from "../model/documents.ts";
import { HeadwaterError, unknownName } from "../model/errors.ts";
import { lastPart } from "../model/names.ts";
import { digraphOf, reachable, reversed } from "./digraph.ts";
import type { GraphTask, TaskGraph } from "./graph.ts";
import { runningTasks } from "./roll-up.ts";

const TERM = /^(?:(\d*)(\+))?(.*?)(?:(\+)(\d*))?$/s;

/** `tag` narrows whatever else is selected. */
export type Selection = DagQuery & { tag?: string };

/** The tasks that a query's selectors leave, in discovery order. */
export function selectTasks(graph: TaskGraph, { select, exclude, pipeline, tag }: Selection): readonly number[] {
  if ((select ?? exclude ?? pipeline ?? tag) === undefined) return runningTasks(graph);
  const pipelines = graph.tasks.map((task) => task.pipeline);
  if (pipeline !== undefined && !pipelines.includes(pipeline))
    throw new HeadwaterError("not-found", unknownName("pipeline", pipeline, pipelines));
  const selected = select === undefined ? undefined : matching(graph, select);
  const excluded = exclude === undefined ? undefined : matching(graph, exclude);
  return runningTasks(graph).filter(
    (task) =>
      (selected?.has(task) ?? true) &&
      !excluded?.has(task) &&
      (tag === undefined || at(graph.tasks, task).tags?.includes(tag)) &&
      (pipeline ?? pipelines[task]) === pipelines[task],
  );
}

function matching(graph: TaskGraph, selector: string): Set<number> {
  const terms = selector.split(/[\s,]+/).filter(Boolean);
  if (terms.length === 0) throw new HeadwaterError("invalid", "the selector is empty");
  const feeds = digraphOf(graph.tasks.length, graph.dependencies);
  const fedBy = reversed(feeds);
  const selected = new Set<number>();
  for (const term of terms) {
    const [, upDepth, up, body = "", down, downDepth] = TERM.exec(term) ?? [];
    if (body === "")
      throw new HeadwaterError("invalid", `the selector ${JSON.stringify(term)} names nothing: write +m, m+ or 2+m+1`);
    const { tasks, readers } = named(graph, body);
    const depth = (digits: string | undefined): number => (digits ? Number(digits) : Number.POSITIVE_INFINITY);
    const parts = [
      tasks,
      up ? reachable(fedBy, tasks, depth(upDepth)) : [],
      down ? reachable(feeds, tasks, depth(downDepth)) : [],
    ];
    if (down && depth(downDepth) > 0) parts.push(reachable(feeds, readers, depth(downDepth) - 1));
    for (const part of parts) for (const task of part) selected.add(task);
  }
  return selected;
}

/** The tasks that a term names. A seed or an external table has none, but it has readers for `table+`. */
function named(graph: TaskGraph, body: string): { tasks: number[]; readers: number[] } {
  const [, method, value = body] = /^(tag|path|owner|source):(.*)$/s.exec(body) ?? [];
  const matches = wildcard(method === "path" ? value.replace(/^\.\/|\/$/g, "") : value);
  const tableNames = (tables: number[]): string[] =>
    tables.flatMap((table) => [at(graph.tables, table).name, at(graph.tables, table).fullName]);
  const ways: ((task: GraphTask) => readonly string[])[] =
    method === "tag"
      ? [(task) => task.tags ?? []]
      : method === "owner"
        ? [(task) => (task.owner ? [task.owner] : [])]
        : method === "path"
          ? [(task) => pathsOf(graph, task)]
          : method === "source"
            ? []
            : [
                (task) => [task.name, ...(task.aliases ?? []), ...tableNames(task.writes)],
                (task) => [task.group, task.pipeline],
                (task) => [task.name, task.group, ...tableNames(task.writes)].map((name) => lastPart(name)),
                (task) => pathsOf(graph, task),
              ];
  const where = (namesOf: (task: GraphTask) => readonly string[]): number[] =>
    [...graph.tasks.keys()].filter((task) => namesOf(at(graph.tasks, task)).some(matches));
  const readNames = (task: GraphTask): string[] =>
    method === "source" ? tableNames(task.reads).flatMap(dottedParts) : tableNames(task.reads);
  for (const [index, namesOf] of ways.entries()) {
    const tasks = where(namesOf);
    if (tasks.length > 0) return { tasks, readers: [] };
    // A table's exact name beats the looser ways to name a task.
    if (index === 1 && where(readNames).length > 0) break;
  }
  const readers = method && method !== "source" ? [] : where(readNames);
  if (readers.length > 0) return { tasks: [], readers };
  throw new HeadwaterError(
    "not-found",
    unknownName(method ?? "model", value, graph.tasks.flatMap(ways[0] ?? readNames)),
  );
}

/** `a.b.c` answers to `a`, `a.b`, `b`, `b.c` and itself. */
function dottedParts(name: string): string[] {
  const parts = name.split(".");
  return parts.flatMap((_, start) =>
    parts.slice(start).map((_part, length) => parts.slice(start, start + length + 1).join(".")),
  );
}

/** A task's file and the folders above it, from the repository and from its project. */
function pathsOf(graph: TaskGraph, { file, project }: GraphTask): string[] {
  return [file, file.slice(at(graph.projects, project).root.length)].flatMap((path) => {
    const parts = path.split("/");
    return parts.map((_, last) => parts.slice(0, last + 1).join("/"));
  });
}

/** `*` is any text and `?` any one character. It never backtracks far, since selectors also come over HTTP. */
function wildcard(glob: string): (name: string) => boolean {
  const pattern = glob.toLowerCase().replaceAll("**/", "*");
  return (name) => {
    const text = name.toLowerCase();
    let [inText, inPattern, star, resume] = [0, 0, -1, 0];
    while (inText < text.length) {
      if (pattern[inPattern] === "*") [star, resume] = [inPattern++, inText];
      else if (pattern[inPattern] === "?" || pattern[inPattern] === text[inText])
        [inText, inPattern] = [inText + 1, inPattern + 1];
      else if (star < 0) return false;
      else [inPattern, inText] = [star + 1, ++resume];
    }
    return /^\**$/.test(pattern.slice(inPattern));
  };
}
