import { compareText } from "../model/collections.ts";
import type { Search, SearchKind, SearchQuery } from "../model/explorer.ts";
import { lastPart } from "../model/names.ts";
import type { Graph } from "./graph.ts";

const DEFAULT_LIMIT = 10;

interface Match<Hit> {
  rank: number;
  name: string;
  hit: Hit;
}

/**
 * Tables, columns and tasks that hold every word of `q`, best first. `limit` and `offset` apply to each kind. An empty
 * `q` lists the tables and tasks by name.
 */
export function search(graph: Graph, { q = "", kind, limit = DEFAULT_LIMIT, offset = 0 }: SearchQuery): Search {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const wants = (wanted: SearchKind): boolean => kind === undefined || kind === wanted;
  const tables = wants("table") ? matchTables(graph, words) : [];
  const columns = wants("column") ? matchColumns(graph, words) : [];
  const tasks = wants("task") ? matchTasks(graph, words) : [];
  const page = <Hit>(matches: Match<Hit>[]): Hit[] =>
    matches
      .sort((a, b) => a.rank - b.rank || compareText(a.name, b.name))
      .slice(offset, offset + limit)
      .map(({ hit }) => hit);
  return {
    tables: page(tables),
    columns: page(columns),
    tasks: page(tasks),
    totals: { tables: tables.length, columns: columns.length, tasks: tasks.length },
  };
}

/** Lower is better: the name itself, its start, the start of one of its words, any part, its qualifier, its description. */
function rankOf(words: string[], name: string, description = ""): number | undefined {
  const last = words.at(-1);
  if (last === undefined) return 0;
  const full = name.toLowerCase();
  if (!words.every((word) => full.includes(word))) {
    const text = description && `${full} ${description.toLowerCase()}`;
    return words.every((word) => text.includes(word)) ? 5 : undefined;
  }
  const own = lastPart(full);
  const at = own.indexOf(lastPart(last));
  if (full === last || own === lastPart(last)) return 0;
  if (at < 0) return 4;
  if (at === 0) return 1;
  return /[^\p{L}\p{N}]/u.test(own.charAt(at - 1)) ? 2 : 3;
}

function matchTables(graph: Graph, words: string[]): Match<Search["tables"][number]>[] {
  return graph.tables.flatMap(({ name, fullName, type, external, transient, owner, description }, index) => {
    const rank = transient ? undefined : (rankOf(words, name, description) ?? rankOf(words, fullName));
    const columns = graph.columns[index]?.names.length ?? 0;
    return rank === undefined ? [] : { rank, name, hit: { name, type, external, columns, owner, description } };
  });
}

/** The last word must be in the column's own name, or else `orders` would list every column of that table. */
function matchColumns(graph: Graph, words: string[]): Match<Search["columns"][number]>[] {
  const last = words.at(-1);
  if (last === undefined) return [];
  const wanted = lastPart(last);
  const matches: Match<Search["columns"][number]>[] = [];
  for (const [index, { name: table, transient }] of graph.tables.entries()) {
    if (transient) continue;
    for (const string of graph.columns[index]?.names ?? []) {
      const column = graph.strings[string];
      if (!column?.includes(wanted) || column === "*") continue;
      const name = `${table}.${column}`;
      const rank = rankOf(words, name);
      if (rank !== undefined) matches.push({ rank, name, hit: { table, column } });
    }
  }
  return matches;
}

function matchTasks(graph: Graph, words: string[]): Match<Search["tasks"][number]>[] {
  return graph.tasks.flatMap(({ name, group, pipeline, declaration, description = "" }) => {
    const rank = declaration ? undefined : rankOf(words, name, `${pipeline} ${group} ${description}`);
    return rank === undefined ? [] : { rank, name, hit: { name, group, pipeline } };
  });
}
