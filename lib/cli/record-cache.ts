import { EXTRACTOR_VERSION } from "../projects/extract.ts";
import { cacheFileFor, readCacheFile, writeCacheFile } from "./cache-file.ts";

/** One file as it was last read. */
export interface CachedFile {
  /** Its size, times and inode, which spare reading it while they stay the same. */
  stamp: string;
  /** Its reader and the SHA-256 of its bytes. */
  key: string;
  /** Its record as JSON, in bytes, which keeps it off the heap. */
  record: Buffer;
}

const [TAB, NEWLINE] = [9, 10];
const FILES_PER_WRITE = 500;

export function readRecords(dir: string): CachedFile[] {
  const bytes = readCacheFile(cacheFileFor(dir, "records"), EXTRACTOR_VERSION) ?? Buffer.of();
  const files: CachedFile[] = [];
  for (let start = 0; start < bytes.length; ) {
    const split = bytes.indexOf(TAB, start);
    const end = bytes.indexOf(NEWLINE, split);
    const [stamp = "", key = ""] = bytes.toString("latin1", start, split).split(" ");
    files.push({ stamp, key, record: bytes.subarray(split + 1, end) });
    start = end + 1;
  }
  return files;
}

export function writeRecords(dir: string, files: readonly CachedFile[]): void {
  writeCacheFile(cacheFileFor(dir, "records"), EXTRACTOR_VERSION, linesOf(files));
}

function* linesOf(files: readonly CachedFile[]): Generator<Buffer> {
  const newline = Buffer.of(NEWLINE);
  for (let start = 0; start < files.length; start += FILES_PER_WRITE) {
    const batch = files.slice(start, start + FILES_PER_WRITE);
    yield Buffer.concat(batch.flatMap(({ stamp, key, record }) => [Buffer.from(`${stamp} ${key}\t`), record, newline]));
  }
}
