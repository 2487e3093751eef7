import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { messageOf } from "../model/errors.ts";
import type { Options } from "../model/options.ts";
import { extract, type FileRecord, memoryBudget, packRecord } from "../projects/extract.ts";
import { type FolderFile, scanFolder } from "./folder.ts";
import { optionsFrom, type ProjectFlags } from "./project-flags.ts";
import { type CachedFile, readRecords, writeRecords } from "./record-cache.ts";
import { progress } from "./terminal.ts";

interface LocalProject {
  options: Options;
  paths: string[];
  /** How many files were extracted, and not found in the cache. */
  extracted: number;
  /** A hash of all that linking depends on: the options, the paths and the records. */
  digest(): string;
  /** Hands the records over, by path. It works once, so that they can be let go as they are traced. */
  takeRecords(): Map<string, FileRecord>;
}

/** A record, with the object that it was made from if that was worth keeping. */
interface Opened extends CachedFile {
  fresh?: FileRecord;
}

/** A file changed again within one tick of a coarse clock would keep its stamp, so a fresh stamp is not trusted. */
const SETTLED_MS = 2000;
const NO_STAMP = "-";

/** The records of a folder's files, reading again only those whose bytes or reader changed since the last call. */
export async function openProject(dir: string, flags: ProjectFlags): Promise<LocalProject> {
  const options = optionsFrom(flags);
  const files = await scanFolder(dir, options);
  const { opened, extracted } = await openFiles(dir, files, flags.refresh ? [] : readRecords(dir));
  return {
    options,
    paths: [...opened.keys()],
    extracted,
    digest() {
      const hash = createHash("sha1").update(JSON.stringify([options, [...opened.keys()]]));
      for (const { record } of opened.values()) hash.update(record);
      return hash.digest("hex");
    },
    takeRecords() {
      const records = new Map<string, FileRecord>();
      for (const [path, { fresh, record }] of opened) records.set(path, fresh ?? JSON.parse(record.toString()));
      opened.clear();
      return records;
    },
  };
}

async function openFiles(
  dir: string,
  files: Map<string, FolderFile>,
  before: CachedFile[],
): Promise<{ opened: Map<string, Opened>; extracted: number }> {
  const byStamp = new Map(before.map((cached) => [cached.stamp, cached]));
  const byKey = new Map<string, Opened>(before.map((cached) => [cached.key, cached]));
  byStamp.delete(NO_STAMP);
  const isFull = memoryBudget(files.size);
  let extracted = 0;
  const read = async (file: FolderFile, stamp: string): Promise<Opened> => {
    const bytes = file.read();
    const key = `${file.reader}/${createHash("sha256").update(bytes).digest("hex")}`;
    const same = byKey.get(key);
    if (same) return { stamp, key, record: same.record, fresh: same.fresh };
    const record = await extract(file.reader, bytes);
    const packed = await packRecord(record);
    const made = {
      stamp,
      key,
      record: Buffer.from(JSON.stringify(packed)),
      fresh: isFull(bytes.length) ? packed : record,
    };
    byKey.set(key, made);
    extracted++;
    return made;
  };

  const opened = new Map<string, Opened>();
  const reading = progress("Reading files");
  for (const [path, file] of files) {
    try {
      const stamp = stampOf(file);
      opened.set(path, byStamp.get(stamp) ?? (await read(file, stamp)));
    } catch (error) {
      const record = Buffer.from(JSON.stringify({ reader: file.reader, failure: messageOf(error) }));
      opened.set(path, { stamp: NO_STAMP, key: NO_STAMP, record });
    }
    reading.update(opened.size, files.size);
  }
  reading.end();
  const after = [...opened.values()];
  const isSame =
    after.length === before.length &&
    after.every(({ key, stamp }, index) => key === before[index]?.key && stamp === before[index].stamp);
  if (!isSame) writeRecords(dir, after);
  return { opened, extracted };
}

function stampOf({ location, reader }: FolderFile): string {
  const { size, mtimeMs, ctimeMs, ino } = statSync(location);
  return Date.now() - Math.max(mtimeMs, ctimeMs) < SETTLED_MS || ino === 0
    ? NO_STAMP
    : `${reader}/${ino}/${size}/${mtimeMs}/${ctimeMs}`;
}
