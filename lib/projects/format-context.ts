import { SEPARATOR } from "../engine/lines.ts";
import type { Computation, Topic } from "../engine/topic.ts";
import { FINDINGS } from "../graph/indexes/findings.ts";
import { type Home, TableKeys } from "../graph/link/table-keys.ts";
import { type DescribedProject, DIAGNOSTICS, PROJECTS, type TableKey } from "../graph/link/topics.ts";
import { knownColumns } from "../graph/trace/input-shapes.ts";
import { LISTED } from "../graph/trace/topics.ts";
import { compareText } from "../model/collections.ts";
import { redact } from "../model/credentials/redact.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import type { Dialect, Options } from "../model/options.ts";
import type { Script } from "../model/script.ts";
import type { ProjectFacts, TableRef, UnitFacts } from "../model/task.ts";
import type { Reader } from "../readers/reader.ts";
import type { FileRecord } from "./extract.ts";
import type { Environment, FormatContext } from "./format.ts";
import type { FoundProject } from "./layout.ts";
import { ENVIRONMENTS, FILES, layoutOf } from "./layout-facts.ts";
import { redactFacts, redactJson } from "./redact-facts.ts";
import { unitIdOf } from "./unit-ids.ts";

/** Where a host keeps or makes the records of files. Many units may ask for one, so it should keep the latest at hand. */
export interface Sources {
  /** It awaits `alone` before it loads or extracts anything large. */
  record(source: string, alone: () => Promise<void>): FileRecord | Promise<FileRecord>;
}

/** What the rules of one build share. */
export interface Reading {
  sources: Sources;
  readSql(text: string, dialect: Dialect): Promise<Script>;
  /** Takes the unit that a computation defines, in place of binding it. */
  inspect?(unit: UnitFacts, values: Options["values"]): void;
}

/** What a format's work has come to, besides its facts. */
export interface Outcome {
  /** Of the unit, if it defines one. */
  id: string;
  unit?: UnitFacts;
  definedIn?: ProjectContext;
  described?: DescribedProject;
  /** The tables whose columns it asked for. */
  consulted: Set<TableKey>;
}

/** A name in one project's part of a topic. */
const scoped = (root: string, name: string): string => root + SEPARATOR + name;

export function recordAt(computation: Computation, { sources }: Reading, path: string): FileRecord | undefined {
  const source = computation.first(FILES, path);
  return source === undefined ? undefined : computation.loaded(source, () => sources.record(source, computation.alone));
}

export async function prefetchRecords(
  computation: Computation,
  { sources }: Reading,
  paths: readonly string[],
): Promise<void> {
  const loadOne = async (path: string): Promise<void> => {
    const source = (await computation.unlogged(FILES, path))[0];
    if (source !== undefined) await computation.preload(source, () => sources.record(source, computation.alone));
  };
  await (paths.length === 1 ? loadOne(paths[0] as string) : Promise.all(paths.map(loadOne)));
}

/** One computation, as a format sees it from one project. */
export class ProjectContext implements FormatContext {
  readonly project: FoundProject;
  readonly outcome: Outcome;
  readonly readSql: Reading["readSql"];
  private readonly computation: Computation;
  private readonly reading: Reading;

  constructor(computation: Computation, reading: Reading, project: FoundProject, outcome?: Outcome) {
    this.computation = computation;
    this.reading = reading;
    this.readSql = reading.readSql;
    this.project = project;
    this.outcome = outcome ?? { id: unitIdOf(computation.id, project.root), consulted: new Set() };
  }

  get projects(): FoundProject[] {
    return layoutOf(this.computation).projects.filter(({ format }) => format === this.project.format);
  }

  /** How this project's names become tables. */
  get home(): Home {
    const { described } = this.outcome;
    const others = this.computation.all(PROJECTS, "");
    const projects = described ? [...others, described].sort((a, b) => compareText(a.root, b.root)) : others;
    const { root, options, format } = this.project;
    return {
      root,
      defaultSchema: options.defaultSchema,
      masks: options.masks,
      values: format.ownTokens ? undefined : options.values,
      projects,
    };
  }

  in(root: string): this {
    const project = layoutOf(this.computation).at(root);
    if (!project) throw new RangeError(`there is no project in ${root}`);
    return new ProjectContext(this.computation, this.reading, project, this.outcome) as this;
  }

  environment(): Environment {
    return this.computation.first(ENVIRONMENTS, this.project.root) ?? {};
  }

  has(path: string): boolean {
    return this.computation.first(FILES, path) !== undefined;
  }

  record<Content>(path: string, reader: Reader<Content>): Content | undefined {
    const record = recordAt(this.computation, this.reading, path);
    return record?.reader === reader.name ? (record.content as Content | undefined) : undefined;
  }

  all<Value>(topic: Topic<Value>, name: string): readonly Value[] {
    return this.computation.all(topic, scoped(this.project.root, name));
  }

  first<Value>(topic: Topic<Value>, name: string): Value | undefined {
    return this.computation.first(topic, scoped(this.project.root, name));
  }

  columnsOf(table: TableRef): readonly string[] | undefined {
    const key = new TableKeys(this.computation, this.home).keyOf(table);
    this.outcome.consulted.add(key);
    return knownColumns(this.computation, this.outcome.id, key);
  }

  exportedColumns(table: TableRef): { name: string; type: string }[] | undefined {
    const key = new TableKeys(this.computation, this.home).keyOf(table);
    const listed = this.computation.all(LISTED, key).findLast((change) => change.mode === "given" && change.types);
    if (listed?.mode !== "given") return undefined;
    return (listed.spellings ?? listed.names)?.map((name, index) => ({ name, type: listed.types?.[index] ?? "" }));
  }

  prefetch(topic: Topic<unknown>, names: Iterable<string>): Promise<void> {
    return this.computation.prefetch(Array.from(names, (name) => [topic, scoped(this.project.root, name)]));
  }

  prefetchRecords(paths: Iterable<string>): Promise<void> {
    return prefetchRecords(this.computation, this.reading, [...paths]);
  }

  untilAnswered<Result>(work: () => Result | Promise<Result>): Result | Promise<Result> {
    return this.computation.untilAnswered(work);
  }

  declare<Value>(topic: Topic<Value>, name: string, value: Value): void {
    this.computation.declare(topic, scoped(this.project.root, name), value);
  }

  report(diagnostic: Diagnostic): void {
    this.computation.declare(DIAGNOSTICS, diagnostic.file, { ...diagnostic, message: redact(diagnostic.message) });
  }

  reportFinding(finding: Diagnostic): void {
    this.computation.declare(FINDINGS, finding.file, { ...finding, message: redact(finding.message) });
  }

  describeProject({
    pipelines,
    defaultLevel,
    defaultCatalog,
    dialect,
    contains,
    assumed,
    attachment,
  }: ProjectFacts): void {
    const { root, format, options } = this.project;
    const top = layoutOf(this.computation).at("")?.options;
    this.outcome.described = {
      root,
      format: format.name,
      pipelines,
      defaultLevel,
      cycleStyle: format.cycleStyle,
      dialect: options.dialect ?? dialect,
      contains,
      assumed,
      tags: options.tags,
      rules: options.rules,
      defaultCatalog: (options.defaultCatalog ?? defaultCatalog)?.toLowerCase(),
      attachment: attachment && redactJson(attachment),
      repository: { defaultCatalog: top?.defaultCatalog?.toLowerCase(), unityCatalog: top?.unityCatalog },
    };
  }

  defineUnit(facts: UnitFacts): void {
    const { ownerOf } = this.project;
    const giveOwner = (owned: { file: string; owner?: string }): void => {
      const owner = owned.owner ?? ownerOf(owned.file);
      if (owner !== undefined) owned.owner = owner;
    };
    facts.tasks.forEach(giveOwner);
    for (const { consumers } of facts.tables ?? []) consumers?.forEach(giveOwner);
    redactFacts(facts);
    this.outcome.unit = facts;
    this.outcome.definedIn = this;
  }
}
