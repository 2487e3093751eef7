import { SEPARATOR } from "../engine/lines.ts";
import type { Computation, KeyedRule } from "../engine/topic.ts";
import { bindUnit } from "../graph/link/bind-unit.ts";
import { DIAGNOSTICS, PROJECTS, STEPLESS_UNITS, TASKS_NEED_COLUMNS, UNITS } from "../graph/link/topics.ts";
import { UNIT } from "../graph/link/unit.ts";
import { defined } from "../model/collections.ts";
import { redact } from "../model/credentials/redact.ts";
import { HeadwaterError, messageOf } from "../model/errors.ts";
import type { Options } from "../model/options.ts";
import type { YamlRecord } from "../readers/yaml.ts";
import { CODE_OWNERS_FILES } from "./code-owners.ts";
import type { FormatContext, FormatRule } from "./format.ts";
import { ProjectContext, prefetchRecords, type Reading, recordAt } from "./format-context.ts";
import { PLAIN } from "./formats.ts";
import { type FoundProject, Layout, markedFolders, standsAlone } from "./layout.ts";
import { ENVIRONMENTS, FILES, LAYOUT, layoutFrom, layoutOf, PROJECT_FOLDERS, ROOTS } from "./layout-facts.ts";
import { SCHEMA_FILES, SCHEMA_RULES, SCHEMAS } from "./schema-rules.ts";
import { isUnreadReader, unreadTask } from "./unread-code.ts";

type ProjectRule = KeyedRule<Reading>;

const hasEnvironment = ({ env, trustDependsOn }: Options): boolean => (env ?? trustDependsOn) !== undefined;

function withoutEnvironment(options: Options): Options {
  return hasEnvironment(options) ? defined({ ...options, env: undefined, trustDependsOn: undefined }) : options;
}

/** The top folder of a repository whose projects are all further down is none itself, until it has a file. */
const countsWhenEmpty = (project: FoundProject, layout: Layout): boolean =>
  project.root === "" ? project.format !== PLAIN || layout.projects.length === 1 : standsAlone(project);

const layoutRule: ProjectRule = {
  topic: ROOTS,
  async run(_, computation, reading) {
    const inputs = computation.all(ROOTS, "");
    const given = inputs.find((input) => typeof input !== "string") ?? {};
    const markers = inputs.filter((input) => typeof input === "string");
    await prefetchRecords(computation, reading, [...markers, ...CODE_OWNERS_FILES]);
    const owners = CODE_OWNERS_FILES.map((path) => recordAt(computation, reading, path)?.content).find(Boolean);
    const folders = await markedFolders(markers, (path) => {
      // A format may read its marker with a YAML reader of its own.
      const content = recordAt(computation, reading, path)?.content;
      return typeof content === "object" && content !== null && "documents" in content
        ? (content as YamlRecord)
        : undefined;
    });
    const described = {
      folders: folders.map((folder) => ({ ...folder, config: withoutEnvironment(folder.config) })),
      given: withoutEnvironment(given),
      owners: typeof owners === "string" ? owners : undefined,
    };
    computation.declare(LAYOUT, "", described);
    const hasOne = hasEnvironment(given) || folders.some(({ config }) => hasEnvironment(config));
    const layout = hasOne ? new Layout(folders, given) : layoutFrom(described);
    for (const [path, namedIn] of layout.schemaFiles) computation.declare(SCHEMA_FILES, path, namedIn);
    for (const project of layout.projects) {
      const { env, trustDependsOn } = project.options;
      if (hasEnvironment(project.options))
        computation.declare(ENVIRONMENTS, project.root, defined({ env, trustDependsOn }));
      if (countsWhenEmpty(project, layout)) computation.declare(PROJECT_FOLDERS, project.root, true);
    }
  },
};

const setUpRule: ProjectRule = {
  topic: PROJECT_FOLDERS,
  async run(root, computation, reading) {
    const project = layoutOf(computation).at(root);
    if (!project) return;
    const { format } = await project.format.load();
    if (Object.keys(project.options.schema ?? {}).length > 0) computation.declare(SCHEMAS, root, true);
    await runFormat(computation, reading, project, undefined, (context) => format.setUp?.(context));
  },
};

const fileRule: ProjectRule = {
  topic: FILES,
  async run(path, computation, reading) {
    if (CODE_OWNERS_FILES.includes(path)) return;
    const layout = layoutOf(computation);
    const project = layout.projectOf(path);
    await prefetchRecords(computation, reading, [path]);
    const loaded = await project?.format.load();
    const { reader, content, failure } = recordAt(computation, reading, path) ?? {};
    if (failure !== undefined) reportFailure(computation, path, failure);
    const isUnread = isUnreadReader(reader);
    if (!project || !loaded || layout.schemaFiles.has(path) || (isUnread && !content)) return;
    if (!countsWhenEmpty(project, layout)) {
      if (project.markers.includes(path)) return;
      computation.declare(PROJECT_FOLDERS, project.root, true);
    }
    await runFormat(computation, reading, project, path, (context) =>
      isUnread ? context.defineUnit({ tasks: [unreadTask(path)] }) : loaded.format.declare(path, context),
    );
  },
};

export const PROJECT_RULES: readonly ProjectRule[] = [layoutRule, setUpRule, fileRule, ...SCHEMA_RULES];

export function formatRule({ topic, run, fileOf }: FormatRule): ProjectRule {
  return {
    topic,
    run(scopedKey, computation, reading) {
      const end = scopedKey.indexOf(SEPARATOR);
      const project = layoutOf(computation).at(scopedKey.slice(0, end));
      const key = scopedKey.slice(end + 1);
      const blame = (): string | undefined => fileOf?.(key) ?? (computation.first(FILES, key) && key);
      return project && runFormat(computation, reading, project, blame, (context) => run(key, context));
    },
  };
}

function reportFailure(computation: Computation, file: string, cause: string): void {
  const message = `the file could not be read: ${redact(cause)}`;
  computation.declare(DIAGNOSTICS, file, { code: "HW-FILE-001", severity: "error", message, file, line: 1 });
}

/** Runs a format's work and binds the unit that it defines. An exception in either costs only this computation. */
async function runFormat(
  computation: Computation,
  reading: Reading,
  project: FoundProject,
  blame: string | (() => string | undefined) | undefined,
  work: (context: FormatContext) => void | Promise<void>,
): Promise<void> {
  const context = new ProjectContext(computation, reading, project);
  const { outcome } = context;
  let bound: ReturnType<typeof bindUnit> | undefined;
  try {
    await work(context);
    const { described, unit, definedIn, consulted } = outcome;
    if (consulted.size > 0) computation.declare(TASKS_NEED_COLUMNS, "", true);
    if (described) computation.declare(PROJECTS, "", described);
    const isEmpty = !unit || (unit.tasks.length === 0 && !unit.tables?.length && unit.attachment === undefined);
    if (unit && reading.inspect) reading.inspect(unit, project.options.values);
    else if (!isEmpty && definedIn)
      bound = await computation.untilAnswered(() =>
        bindUnit(computation, outcome.id, definedIn.home, unit, [...consulted]),
      );
  } catch (error) {
    if (computation.isWaiting || error instanceof HeadwaterError) throw error;
    const file = typeof blame === "function" ? blame() : blame;
    reportFailure(computation, file ?? project.markers[0] ?? project.root, messageOf(error));
  }
  if (bound?.steps.length || bound?.untraced.length)
    computation.declare(UNITS, outcome.id, await computation.values.put(UNIT, bound));
  else if (bound) computation.declare(STEPLESS_UNITS, outcome.id, true);
}
