import type { Facts } from "../../engine/facts.ts";
import type { Entry } from "../../engine/topic.ts";
import { at } from "../../model/collections.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { cycleDiagnostic, taskCycleDiagnostics, taskCycles } from "../cycles.ts";
import type { GraphProject } from "../graph.ts";
import { diagnosticsIn } from "../indexes/diagnostics-rule.ts";
import { scoped } from "../join-tables.ts";
import { DIAGNOSTICS, PROJECTS } from "../link/topics.ts";
import { SkeletonBuilder } from "../skeleton/builder.ts";
import type { RowReader } from "../skeleton/rows.ts";
import type { Skeleton } from "../skeleton/skeleton.ts";
import { Texts } from "../skeleton/texts.ts";
import { inFileOrder } from "./assembly.ts";
import { cachedRows, type OutlineRowsStore, readUnit, scannedRows } from "./outline-rows.ts";
import { ProjectList } from "./project-list.ts";
import { SkeletonTables } from "./skeleton-tables.ts";

export interface SkeletonLimits {
  /** Awaited after each page, so that a server can answer others meanwhile. */
  pause?: () => Promise<void> | undefined;
  /** Of each severity, in each repository. One more then says how many were left out. */
  maxDiagnostics?: number;
}

interface Part {
  facts: Facts;
  repository?: string;
  /** The rows of its outlines, in order. */
  rows: AsyncIterable<RowReader> | Iterable<RowReader>;
}

function withCycles(skeleton: Skeleton): Skeleton {
  skeleton.diagnostics = inFileOrder([...skeleton.diagnostics, ...taskCycleDiagnostics(skeleton)]);
  return skeleton;
}

/** The skeleton of all a repository's tasks, made from their outlines a page at a time. */
export async function storedSkeleton(facts: Facts, limits: SkeletonLimits = {}): Promise<Skeleton> {
  const texts = new Texts();
  return withCycles(await assemble([{ facts, rows: scannedRows(facts, texts) }], texts, limits));
}

/** `storedSkeleton` for facts that have pages, most of which an earlier call has read. */
export async function cachedSkeleton(facts: Facts, store: OutlineRowsStore): Promise<Skeleton> {
  const { texts, rows } = await cachedRows(facts, store);
  return withCycles(await assemble([{ facts, rows }], texts, {}));
}

/** One skeleton of several repositories, joined by full table name. Each task's name starts with its repository's. */
export async function joinedSkeleton(
  stored: readonly { facts: Facts; repository: string }[],
  limits: SkeletonLimits = {},
): Promise<Skeleton> {
  const texts = new Texts();
  const parts = stored.map(({ facts, repository }) => ({
    facts,
    repository,
    rows: scannedRows(facts, texts, repository),
  }));
  const skeleton = await assemble(parts, texts, limits);
  const across = taskCycles(skeleton).flatMap((cycle) => {
    const repositories = cycle.tasks.map((task) => at(skeleton.tasks.repository, task));
    if (new Set(repositories).size === 1) return [];
    const found = cycleDiagnostic(skeleton, cycle);
    return { ...found, file: scoped(found.file, skeleton.texts.get(at(repositories, 0)), undefined) };
  });
  skeleton.diagnostics = [...skeleton.diagnostics, ...across];
  return skeleton;
}

async function assemble(parts: readonly Part[], texts: Texts, limits: SkeletonLimits): Promise<Skeleton> {
  const builder = new SkeletonBuilder(texts);
  const tables = new SkeletonTables(builder);
  const projects: GraphProject[] = [];
  let diagnostics: Diagnostic[] = [];
  for (const { facts, repository, rows } of parts) {
    const own = new ProjectList(await facts.all(PROJECTS, ""));
    for await (const page of rows) {
      while (!page.isAtEnd) {
        const project = projects.length + own.addUnit(readUnit(page, texts));
        const indexes: number[] = [];
        for (let count = page.next(); count > 0; count--) indexes.push(tables.add(page));
        for (let count = page.next(); count > 0; count--) builder.addTask(page, project, indexes);
      }
      await limits.pause?.();
    }
    projects.push(...own.list);
    const found = await diagnosticsOf(facts, limits);
    diagnostics = diagnostics.concat(found.map((one) => ({ ...one, file: scoped(one.file, repository, undefined) })));
  }
  tables.pairLocations();
  return builder.finish({ projects, diagnostics });
}

async function diagnosticsOf(facts: Facts, { pause, maxDiagnostics }: SkeletonLimits): Promise<Diagnostic[]> {
  const kept: Diagnostic[] = [];
  const counts = new Map<Diagnostic["severity"], number>();
  let firstLeftOut: Diagnostic | undefined;
  let total = 0;
  for await (const ofFile of diagnosticsByFile(facts)) {
    for (const found of ofFile) {
      const count = (counts.get(found.severity) ?? 0) + 1;
      counts.set(found.severity, count);
      if (count <= (maxDiagnostics ?? count)) kept.push(found);
      else firstLeftOut ??= found;
    }
    total += ofFile.length;
    await pause?.();
  }
  if (!firstLeftOut) return kept;
  const message = `${total - kept.length} more diagnostics, from here on, are not listed; the overview pages through all`;
  const { file, line } = firstLeftOut;
  return [...kept, { code: "HW-DAG-002", severity: "warning", message, file, line }];
}

/** The diagnostics of one file after another, by line and each once. */
async function* diagnosticsByFile(facts: Facts): AsyncGenerator<Diagnostic[]> {
  let ofFile: (Entry<Diagnostic> & { name: string })[] = [];
  for await (const entries of facts.scan(DIAGNOSTICS)) {
    for (const entry of entries) {
      if (ofFile[0] && ofFile[0].name !== entry.name) {
        yield diagnosticsIn(ofFile);
        ofFile = [];
      }
      ofFile.push(entry);
    }
  }
  yield diagnosticsIn(ofFile);
}
