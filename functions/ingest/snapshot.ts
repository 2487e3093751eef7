import pMap from "p-map";
import { planFiles } from "../../lib/projects/plan.ts";
import { sha256 } from "../bytes.ts";
import { FEW_AT_ONCE, LIMITS } from "../limits.ts";
import { Problem } from "../problem.ts";
import type { Services } from "../services.ts";
import type { Source } from "../state/keys.ts";
import type { Push } from "./protocol.ts";
import { publish } from "./publish.ts";
import { knownBlobs, readSource, storeSource } from "./sources.ts";
import { STAND_IN, TooLarge } from "./too-large.ts";

/** Each costs a read and a write, and a Worker may make 10,000 calls for a whole batch of events. */
export const FILES_PER_STEP = 1000;

export interface SnapshotFile {
  path: string;
  /** Changes whenever the content does: a git blob id, or an object's etag. */
  blob: string;
}

/** A branch's files at one moment, wherever they are kept. */
export interface Snapshot {
  files: readonly SnapshotFile[];
  /** May throw `TooLarge`. */
  read(file: SnapshotFile): Promise<Uint8Array>;
  /** For the few files that planning reads on every push, where `read` is costly. */
  readOften?(file: SnapshotFile): Promise<Uint8Array>;
  /** Blob → content, for as many of the files as there is a cheaper way to get than `read`. */
  readMany?(files: readonly SnapshotFile[]): AsyncIterable<[string, Uint8Array]>;
}

/** `<reader> <blob>` → the hash of the stored source. */
export type Stored = Map<string, string>;

type Planned = SnapshotFile & { reader: string };
const idOf = ({ reader, blob }: { reader: string; blob?: string }): string => `${reader} ${blob}`;

/** Leaves in `opened`, by blob, the configuration files that it read. */
async function plan({ files, read, readOften = read }: Snapshot, opened: Map<string, Uint8Array>): Promise<Planned[]> {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const readPath = async (path: string): Promise<Uint8Array> => {
    const file = byPath.get(path);
    if (!file) throw new Error(`there is no file ${path}`);
    try {
      const content = opened.get(file.blob) ?? (await readOften(file));
      opened.set(file.blob, content);
      return content;
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      throw new TooLarge(path, "it decides which other files are read, so nothing was published; make it smaller");
    }
  };
  const readers = await planFiles([...byPath.keys()], readPath, {});
  if (readers.size > LIMITS.filesPerPush) {
    throw new Problem(413, `the push has ${readers.size} files, and the limit is ${LIMITS.filesPerPush}`);
  }
  return files.flatMap((file) => {
    const reader = readers.get(file.path);
    return reader ? [{ ...file, reader }] : [];
  });
}

/**
 * Stores the files that the repository lacks, and publishes. Resolves to false where there were too many for one step:
 * call again with the same `stored`, to which this adds.
 */
export async function publishSnapshot(
  services: Services,
  repo: string,
  push: Omit<Push, "files">,
  snapshot: Snapshot,
  stored: Stored,
): Promise<boolean> {
  const opened = new Map<string, Uint8Array>();
  const planned = await plan(snapshot, opened);
  const known = await knownBlobs(services, repo, push.branch);
  const standIn = { reader: STAND_IN.reader, sha256: await sha256(STAND_IN.bytes) };
  const sourceOf = ({ reader, blob }: Planned): Source | undefined => {
    const parent = known.get(blob);
    const isStandIn = parent?.reader === standIn.reader && parent.sha256 === standIn.sha256;
    if (isStandIn || stored.has(idOf({ ...standIn, blob }))) return standIn;
    const hash = parent?.reader === reader ? parent.sha256 : stored.get(idOf({ reader, blob }));
    return hash === undefined ? undefined : { reader, sha256: hash };
  };

  // By blob, since one content may lie at several paths and be read in several ways.
  const wanted = new Map<string, Map<string, Planned>>();
  for (const file of planned) {
    if (sourceOf(file) || (wanted.size === FILES_PER_STEP && !wanted.has(file.blob))) continue;
    wanted.set(file.blob, (wanted.get(file.blob) ?? new Map()).set(file.reader, file));
  }
  const left = (): Planned[] => [...wanted.values()].flatMap(([first]) => first?.[1] ?? []);
  const store = async ([blob, bytes]: [string, Uint8Array]): Promise<void> => {
    const files = wanted.get(blob)?.values() ?? [];
    wanted.delete(blob);
    for (const file of files) stored.set(idOf(file), (await storeSource(services, repo, file.reader, bytes)).sha256);
  };
  const fetchOne = async (file: Planned): Promise<void> => {
    const parent = known.get(file.blob);
    const isCopy = parent && parent.reader !== standIn.reader;
    const atHand = opened.get(file.blob) ?? (isCopy ? await readSource(services, repo, parent) : undefined);
    try {
      await store([file.blob, atHand ?? (await snapshot.read(file))]);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      await storeSource(services, repo, STAND_IN.reader, STAND_IN.bytes);
      stored.set(idOf({ ...file, ...standIn }), standIn.sha256);
    }
  };
  await pMap(snapshot.readMany?.(left().filter(({ blob }) => !known.has(blob))) ?? [], store, FEW_AT_ONCE);
  await pMap(left(), fetchOne, FEW_AT_ONCE);

  const files = planned.map((file) => ({ ...file, sha256: "", ...sourceOf(file) }));
  if (files.some((file) => file.sha256 === "")) return false;
  const { missing } = await publish(services, repo, { ...push, files });
  for (const file of missing ?? []) stored.delete(idOf(file));
  return missing === undefined;
}
