import { lastPart } from "../../model/names.ts";
import type { TableRef } from "../../model/task.ts";
import type { LinkContext, LinkMemory, Project } from "../format.ts";
import { type LinkedParts, linkParts } from "./link-parts.ts";
import { type Outline, Outliner, tasksFrom } from "./outlines.ts";
import type { Part } from "./part.ts";

/** A whole link, from which later ones start. */
interface Baseline {
  versions: [path: string, version: string][];
  /** A part with no outlines is linked every time. */
  parts: (Omit<Part, "tasks" | "tables"> & { outlines?: Outline[] })[];
  tables: TableRef[];
  /** As in `ProjectFiles`. */
  faulty: string[];
  shared: string[];
}

/** Each link repeats all the edits since the baseline, so a new one is made once this share of the files has changed. */
const MOST_CHANGED = 0.1;
const FEW_CHANGED = 10;

/** The same DAG as `linkParts` gives, but after an edit only the files that it can bear on are linked again. */
export async function relinkParts(project: Project, context: LinkContext, memory: LinkMemory): Promise<LinkedParts> {
  const versions = new Map(project.paths.map((path) => [path, memory.versionOf(path)]));
  const baseline = memory.recall(project) as Baseline | undefined;
  const relinked = baseline && (await linkChanges(project, context, baseline, versions));
  if (relinked) return relinked;
  const linked = await linkParts(project, context);
  memory.keep(project, baselineOf(linked, versions));
  return linked;
}

function baselineOf({ files, parts }: LinkedParts, versions: ReadonlyMap<string, string>): Baseline {
  const outliner = new Outliner();
  return {
    versions: [...versions],
    parts: parts.map(({ tasks, tables: _, ...part }) => ({
      ...part,
      outlines: files.faulty.has(part.file) ? undefined : outliner.outline(tasks),
    })),
    tables: outliner.tables,
    faulty: [...files.faulty],
    shared: [...files.shared],
  };
}

/** Gives nothing where only a whole link is sure to be right. */
async function linkChanges(
  project: Project,
  context: LinkContext,
  baseline: Baseline,
  versions: ReadonlyMap<string, string>,
): Promise<LinkedParts | undefined> {
  const earlier = new Map(baseline.versions);
  const before = byFile(baseline.parts);
  const changed = [...new Set([...earlier.keys(), ...versions.keys()])].filter(
    (file) => earlier.get(file) !== versions.get(file),
  );
  // The fault of a template or preset is reported only to its first user, so that file must stay as it is.
  const affectsOthers = new Set([...baseline.shared, ...baseline.faulty]);
  if (changed.length > Math.max(FEW_CHANGED, versions.size * MOST_CHANGED)) return undefined;
  if (changed.some((file) => affectsOthers.has(file) || (earlier.has(file) && !before.has(file)))) return undefined;

  const done = new Map<string, Part>();
  for (const { file, isInstance, flowgroups, sideTables, warnings, landings, outlines } of baseline.parts) {
    const tasks = outlines && tasksFrom(outlines, baseline.tables);
    if (tasks) done.set(file, { file, isInstance, flowgroups, tasks, tables: [], sideTables, warnings, landings });
  }
  for (const file of changed) done.delete(file);
  for (;;) {
    const linked = await linkParts(project, context, done);
    const after = byFile(linked.parts);
    if (changed.some((file) => linked.files.shared.has(file) || (versions.has(file) && !after.has(file))))
      return undefined;
    const redone = [...new Set([...changed, ...after.keys()])].filter((file) => !done.has(file));
    const moved = new Set(redone.flatMap((file) => movedNames(before.get(file), after.get(file))));
    const stale = moved.size === 0 ? [] : [...done.values()].filter((part) => usesAny(part, moved));
    if (stale.length === 0) return sharesNames(linked.parts, done) ? undefined : linked;
    for (const { file } of stale) done.delete(file);
  }
}

type Maker = Pick<Part, "file" | "isInstance" | "flowgroups" | "sideTables">;

const byFile = (parts: readonly Maker[]): Map<string, Maker> => new Map(parts.map((part) => [part.file, part]));

/** The names that may mean something else now, by their last parts, which stay however a name is matched. */
function movedNames(...versions: [Maker | undefined, Maker | undefined]): string[] {
  const [was, is] = versions.map((part) =>
    JSON.stringify([
      part?.isInstance,
      part?.sideTables,
      part?.flowgroups.map(({ pipeline, views, tables }) => [pipeline, views, tables]),
    ]),
  );
  const namesOf = ({ flowgroups, sideTables }: Maker): string[] =>
    sideTables.concat(flowgroups.flatMap(({ views, tables }) => [...views, ...tables]));
  return was === is ? [] : versions.flatMap((part) => (part ? namesOf(part).map(lastPart) : []));
}

function usesAny({ tasks }: Part, lastParts: ReadonlySet<string>): boolean {
  const isAmong = ({ name }: { name: string }): boolean => lastParts.has(lastPart(name));
  return tasks.some(({ reads, writes }) => reads?.some(isAmong) || writes?.some(isAmong));
}

/** Whether a part that was linked again could have the name of a flowgroup or action in one that was not. */
function sharesNames(parts: readonly Part[], done: ReadonlyMap<string, Part>): boolean {
  const idOf = ({ pipeline, name }: Part["flowgroups"][number]): string => `${pipeline}.${name}`;
  const names = parts
    .filter(({ file }) => !done.has(file))
    .flatMap(({ flowgroups, tasks }) => [...flowgroups.map(idOf), ...tasks.map(({ name }) => name)]);
  // An action's name starts with its flowgroup's, and any of its parts may hold a dot.
  const starts = new Set(
    names.flatMap((name) => name.split(".").map((_, last, all) => all.slice(0, last + 1).join("."))),
  );
  return (
    starts.size > 0 && [...done.values()].some(({ flowgroups }) => flowgroups.some((one) => starts.has(idOf(one))))
  );
}
