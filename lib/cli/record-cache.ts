import { createHash, randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { EXTRACTOR_VERSION } from "../projects/extract.ts";

/** One file as it was last read. */
export interface CachedFile {
  /** Its size, times and inode, which spare reading it while they stay the same. */
  stamp: string;
  /** Its reader and the SHA-256 of its bytes. */
  key: string;
  /** Its record as JSON, in bytes, which keeps it off the heap. */
  record: Buffer;
}

const HEADER = `headwater records ${EXTRACTOR_VERSION}\n`;
const [TAB, NEWLINE] = [9, 10];
/** The file ends with a hash of all before it. */
const CHECKSUM = { name: "sha1", bytes: 20 };

export function cacheFileFor(dir: string): string {
  const { HEADWATER_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const folder = HEADWATER_CACHE_DIR || join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "headwater");
  return join(folder, `${createHash("sha256").update(realpathSync(dir)).digest("hex").slice(0, 32)}.records`);
}

/** A cache that is missing, damaged or from another version is only an empty one. */
export function readCache(file: string): CachedFile[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch {
    return [];
  }
  if (bytes.toString("latin1", 0, HEADER.length) !== HEADER) return [];
  const checksum = bytes.subarray(-CHECKSUM.bytes);
  bytes = bytes.subarray(0, -CHECKSUM.bytes);
  if (!createHash(CHECKSUM.name).update(bytes).digest().equals(checksum)) return [];
  const files: CachedFile[] = [];
  for (
    let start = HEADER.length, end = bytes.indexOf(NEWLINE, start);
    end >= 0;
    start = end + 1, end = bytes.indexOf(NEWLINE, start)
  ) {
    const split = bytes.indexOf(TAB, start);
    const [stamp = "", key = ""] = bytes.toString("latin1", start, split).split(" ");
    files.push({ stamp, key, record: bytes.subarray(split + 1, end) });
  }
  return files;
}

/** Replaces the file in one step, so that commands which run at once each see a whole cache. Failing only costs time. */
export function writeCache(file: string, files: readonly CachedFile[]): void {
  const draft = `${file}.${randomUUID()}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const descriptor = openSync(draft, "wx", 0o600);
    try {
      const hash = createHash(CHECKSUM.name);
      const write = (bytes: Buffer): void => {
        hash.update(bytes);
        writeFileSync(descriptor, bytes);
      };
      write(Buffer.from(HEADER));
      for (let start = 0; start < files.length; start += 500) {
        const lines = files
          .slice(start, start + 500)
          .flatMap(({ stamp, key, record }) => [Buffer.from(`${stamp} ${key}\t`), record, Buffer.of(NEWLINE)]);
        write(Buffer.concat(lines));
      }
      writeFileSync(descriptor, hash.digest());
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, file);
  } catch {
    try {
      rmSync(draft, { force: true });
    } catch {
      // The folder cannot be written, so there is no draft either.
    }
  }
}
