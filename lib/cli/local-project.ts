import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import type { Graph } from "../graph/graph.ts";
import { link } from "../link.ts";
import { messageOf } from "../model/errors.ts";
import type { Options } from "../model/options.ts";
import { extract, type FileRecord, memoryBudget, packRecord } from "../projects/extract.ts";
import { type FolderFile, scanFolder } from "./folder.ts";
import { optionsFrom, type ProjectFlags } from "./project-flags.ts";
import { type CachedFile, cacheFileFor, readCache, writeCache } from "./record-cache.ts";
import { progress } from "./terminal.ts";

export interface LocalProject {
  records: Map<string, FileRecord>;
  options: Options;
  /** How many files were extracted, and not found in the cache. */
  extracted: number;
}

/** A file changed again within one tick of a coarse clock would keep its stamp, so a fresh stamp is not trusted. */
const SETTLED_MS = 2000;
const NO_STAMP = "-";

/** The records of a folder's files, reading again only those whose bytes or reader changed since the last call. */
export async function openProject(dir: string, flags: ProjectFlags): Promise<LocalProject> {
  const options = optionsFrom(flags);
  const files = await scanFolder(dir, options);
  const cacheFile = cacheFileFor(dir);
  const before = flags.refresh ? [] : readCache(cacheFile);
  const byStamp = new Map(before.map((cached) => [cached.stamp, cached]));
  const byKey = new Map(before.map((cached) => [cached.key, cached]));
  byStamp.delete(NO_STAMP);

  const project: LocalProject = { records: new Map(), options, extracted: 0 };
  const after: CachedFile[] = [];
  const isFull = memoryBudget(files.size);
  const reading = progress("Reading files");
  const open = async (file: FolderFile): Promise<FileRecord> => {
    const stamp = stampOf(file);
    const reuse = (cached: CachedFile): FileRecord => {
      after.push({ ...cached, stamp });
      return JSON.parse(cached.record.toString());
    };
    const unchanged = byStamp.get(stamp);
    if (unchanged) return reuse(unchanged);
    const bytes = file.read();
    const key = `${file.reader}/${createHash("sha256").update(bytes).digest("hex")}`;
    const same = byKey.get(key);
    if (same) return reuse(same);
    const record = await extract(file.reader, bytes);
    const packed = await packRecord(record);
    const cached = { stamp, key, record: Buffer.from(JSON.stringify(packed)) };
    byKey.set(key, cached);
    after.push(cached);
    project.extracted++;
    return isFull(bytes.length) ? packed : record;
  };
  for (const [path, file] of files) {
    project.records.set(path, await open(file).catch((error) => ({ reader: file.reader, failure: messageOf(error) })));
    reading.update(project.records.size, files.size);
  }
  reading.end();
  const isSame =
    after.length === before.length &&
    after.every((cached, index) => cached.record === before[index]?.record && cached.stamp === before[index].stamp);
  if (!isSame) writeCache(cacheFile, after);
  return project;
}

export function traceProject(dir: string, flags: ProjectFlags): Promise<Graph> {
  return openProject(dir, flags).then(({ records, options }) => link(records, options));
}

function stampOf({ location, reader }: FolderFile): string {
  const { size, mtimeMs, ctimeMs, ino } = statSync(location);
  return Date.now() - Math.max(mtimeMs, ctimeMs) < SETTLED_MS || ino === 0
    ? NO_STAMP
    : `${reader}/${ino}/${size}/${mtimeMs}/${ctimeMs}`;
}
