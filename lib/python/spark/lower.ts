import { hasHole } from "../../holes/hole.ts";
import { firstHoleInCode } from "../../holes/places.ts";
import type { LocalDiagnostic } from "../../model/diagnostic.ts";
import { gapOf } from "../../model/gap.ts";
import { namespaceAfter, qualified } from "../../model/namespace.ts";
import type { Projection, Query } from "../../model/query.ts";
import type { Namespace } from "../../model/routine.ts";
import type { ColumnTag, ParsedStatement, Write } from "../../model/script.ts";
import { pathOf } from "./columns.ts";
import { type EmbeddedSql, inDatabase, opaque, type ReadSql, readEmbedded } from "./embedded-sql.ts";
import { keepingTokens, mayHoldToken, withTokenGaps } from "./name-tokens.ts";
import { Planner } from "./planner.ts";
import { selectOf } from "./plans.ts";
import { type Event, type Frame, type FrameWrite, ingredientsOf, isFrame, type Program } from "./program.ts";
import { isPartlyOpaque, shareGaps, withOneGapALine, withOneLossALine } from "./repeated-gaps.ts";

const tableName = ({ name, path }: { name: string; path?: true }): string => (path ? name : pathOf(name).join("."));

function withIngredients(frames: Iterable<Frame>): Set<Frame> {
  const all = new Set(frames);
  for (const frame of all) for (const ingredient of ingredientsOf(frame)) all.add(ingredient);
  return all;
}

/** Of what another file does, this one needs only what outlasts it in the session. */
function writesOf(event: Event): FrameWrite[] {
  return event.step === "write" ? event.writes.filter(({ temporary }) => temporary || !event.borrowed) : [];
}

async function readFragments(frames: Set<Frame>, readSql: ReadSql): Promise<Map<string, Projection | undefined>> {
  const fragments = new Map<string, Projection | undefined>();
  for (const frame of frames) {
    for (const sql of "columns" in frame ? frame.columns.flatMap((column) => column.sql) : []) {
      if (fragments.has(sql)) continue;
      const isKnown = !firstHoleInCode(sql, "databricks");
      const { statements = [], diagnostics = [] } = isKnown
        ? await readEmbedded(readSql, `SELECT ${sql}`, frame.line)
        : {};
      const query = diagnostics.length === 0 && !statements[0]?.untraced ? statements[0]?.query : undefined;
      fragments.set(
        sql,
        query?.kind === "select" && query.outputs.length === 1 && query.from.length === 0
          ? query.outputs[0]
          : undefined,
      );
    }
  }
  return fragments;
}

/** For each name, the last event that changes what it means; `USE` is under "". */
function lastChanges(events: Event[], sql: Map<Event, EmbeddedSql>): Map<string, number> {
  const last = new Map<string, number>();
  for (const [index, event] of events.entries()) {
    const statements = sql.get(event)?.statements ?? [];
    const writes = [...writesOf(event), ...statements.flatMap(({ writes = [] }) => writes)];
    for (const write of writes) if (write.temporary) last.set(tableName(write), index);
    for (const name of statements.flatMap(({ drops = [], use }) => (use ? [""] : drops))) last.set(name, index);
    if (event.step === "drop-view") last.set(tableName(event), index);
  }
  return last;
}

/** What the program's own DDL tags, with each name completed by the `USE`s before it. */
function tagsIn(sql: Map<Event, EmbeddedSql>): ColumnTag[] {
  let namespace: Namespace | undefined;
  return [...sql].flatMap(([{ borrowed }, { columnTags = [], statements }]) => {
    const own = columnTags.map((one) => ({ ...one, table: qualified(one.table, namespace) }));
    for (const { use } of statements) if (use) namespace = namespaceAfter(namespace, use);
    return own.filter(({ table, column, tag }) => !borrowed && !hasHole(table + column + tag));
  });
}

/** Lowers a program to the statements that SQL would have given, so that one tracer serves both. */
export async function lower(
  { events: all, parameters }: Program,
  readSql: ReadSql,
): Promise<{ statements: ParsedStatement[]; diagnostics: LocalDiagnostic[]; columnTags: ColumnTag[] }> {
  const written = withIngredients(
    all.flatMap((event) => (event.step === "result" ? [event] : writesOf(event)).flatMap(({ frame }) => frame ?? [])),
  );
  const events = withOneLossALine(all, written);
  const used = withIngredients([...written, ...events.flatMap((event) => (event.step === "lost" ? event.frames : []))]);
  const sql = new Map<Event, EmbeddedSql>();
  for (const event of events) {
    if (event.step !== "sql") continue;
    const read = keepingTokens(event.database === undefined ? readSql : inDatabase(readSql, event.database));
    sql.set(event, await readEmbedded(read, event.text, event.line, event.textLine));
  }
  const changes = lastChanges(events, sql);
  const changesAfter = (index: number, name: string): boolean =>
    (changes.get(name) ?? -1) > index || ((changes.get("") ?? -1) > index && name.split(".").length < 3);
  const planner = new Planner(await readFragments(used, readSql));
  const { statements } = planner;

  const addSql = (frame: Frame & Event, { statements: own, reads }: EmbeddedSql, index: number): void => {
    if ("evolves" in frame && frame.evolves)
      for (const write of own.flatMap(({ writes = [] }) => writes)) delete write.dropsExtra;
    const last = own.at(-1);
    const result = used.has(frame) && last && !last.writes?.length ? last : undefined;
    const isPreparation = ({ use, writes = [] }: ParsedStatement): boolean =>
      Boolean(use) || (writes.length > 0 && writes.every(({ temporary }) => temporary));
    for (const statement of own)
      if (statement !== result && (!frame.borrowed || isPreparation(statement))) statements.push(statement);
    if (!result) return;
    const { line, query, ctes = [], untraced, recursive } = result;
    if (untraced && query) statements.push({ line, untraced });
    const from = query ? [{ kind: "query", line, query } as const] : [];
    const whole: Query | undefined =
      ctes.length > 0 ? { kind: "select", ctes, recursive, from, outputs: [{ star: true, line }] } : query;
    const now = reads.some((name) => changesAfter(index, name));
    planner.define(
      frame,
      whole ?? opaque(line, [], untraced ?? gapOf("unreadable", "its SQL is not a query")),
      [],
      [],
      now,
    );
  };

  for (const [index, event] of events.entries()) {
    const { line } = event;
    const embedded = sql.get(event);
    if (event.step === "sql" && embedded) addSql(event, embedded, index);
    else if (event.step === "table") {
      const source = { kind: "table", name: tableName(event), line, path: event.path, target: event.target } as const;
      if (used.has(event))
        planner.table(event, source, !event.target && !event.path && changesAfter(index, source.name));
      else if (!event.borrowed && !event.target)
        statements.push({ line, query: { kind: "select", from: [source], outputs: [] } });
    } else if (isFrame(event)) {
      if (used.has(event)) planner.add(event);
      else if (event.step === "opaque" && event.hidesTables && !event.borrowed)
        statements.push({ line, untraced: event.gap });
    } else if (event.step === "drop-view") statements.push({ line, drops: [tableName(event)] });
    else if (event.step === "lost") {
      const { query, needs } = planner.opaqueOver(event.frames, line, event.gap);
      const reads = event.frames.length > 0 ? { ctes: planner.ctesFor(needs), query } : {};
      statements.push({ line, ...reads, untraced: event.gap });
    } else if (event.step === "result") {
      const plan = planner.planOf(event.frame);
      statements.push({
        line,
        ctes: planner.ctesFor(plan.needs),
        query: selectOf(plan),
        untraced: planner.doubts.get(event.frame),
      });
    } else if (writesOf(event).length > 0) {
      const needs: Frame[] = [];
      const writes = writesOf(event).map(({ frame, ...target }): Write => {
        const plan = frame && planner.planOf(frame);
        needs.push(...(plan?.needs ?? []));
        return { ...target, name: tableName(target), ...(plan ? { query: selectOf(plan) } : {}) };
      });
      const [untraced] = writesOf(event).flatMap(({ frame }) => (frame && planner.doubts.get(frame)) ?? []);
      statements.push({ line, ctes: planner.ctesFor(needs), writes, ...(untraced ? { untraced } : {}) });
    }
  }
  const diagnostics = [...sql].flatMap(([event, embedded]) => (event.borrowed ? [] : embedded.diagnostics));
  if ([...used].some(isPartlyOpaque)) shareGaps(statements);
  const marked = parameters && events.some(mayHoldToken) ? withTokenGaps(statements, parameters) : statements;
  return { statements: withOneGapALine(marked), diagnostics, columnTags: tagsIn(sql) };
}
