import { readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { Blobs, pageCache } from "../../lib/engine/blobs.ts";
import type { Root } from "../../lib/engine/build.ts";
import { LINKER_VERSION, markReachable } from "../../lib/link.ts";
import { OutlineRowsFile } from "./outline-rows-file.ts";
import { PackFiles, sha256 } from "./pack-files.ts";
import { makePrivateFolder, replaceFile } from "./replace-file.ts";

/** One file as it was last read. While its stamp stays the same, it is not read again. */
export type KnownFile = readonly [path: string, stamp: string, source: string];

interface Head {
  root?: Root;
  packs: string[];
  files: readonly KnownFile[];
}

const HEAD = "head";
const OUTLINE_ROWS = "outline-rows";
const PAGE_CACHE_BYTES = 16_000_000;
const MAX_PACKS = 30;
/** A pack that no head names may belong to a command that is still running. */
const ABANDONED_MS = 3_600_000;

export function cacheFolderFor(dir: string): string {
  const { HEADWATER_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const folder = HEADWATER_CACHE_DIR || join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "headwater");
  return join(folder, sha256(realpathSync(dir)).slice(0, 32));
}

export function forgetCache(dir: string): void {
  try {
    rmSync(cacheFolderFor(dir), { recursive: true, force: true });
  } catch {
    // Another command is writing there, or nothing can.
  }
}

/** A folder's last build. Commands that run at once each see a whole one, and losing it only costs time. */
export class GraphCache {
  readonly blobs: Blobs;
  readonly outlineRows: OutlineRowsFile;
  readonly head: Head = { packs: [], files: [] };
  private readonly folder: string;
  private readonly packs: PackFiles;
  /** The packs that the head named, which go once it no longer does. */
  private superseded: readonly string[] = [];

  constructor(dir: string) {
    this.folder = cacheFolderFor(dir);
    this.packs = new PackFiles(this.folder);
    this.outlineRows = new OutlineRowsFile(join(this.folder, OUTLINE_ROWS));
    this.blobs = new Blobs(this.packs, pageCache(PAGE_CACHE_BYTES));
    try {
      const [version, checksum, json = ""] = readFileSync(join(this.folder, HEAD), "utf8").split("\n");
      if (checksum !== sha256(json)) return;
      const head: Head = JSON.parse(json);
      this.superseded = head.packs;
      if (version !== LINKER_VERSION) return;
      for (const name of head.packs) this.packs.open(name);
      this.head = head;
    } catch {
      // It is missing or damaged, so the build starts from nothing.
    }
  }

  /** `build` is absent where only stamps have changed. */
  async save(files: readonly KnownFile[], build?: { save(): Promise<Root> }): Promise<void> {
    const root = (await build?.save()) ?? this.head.root;
    const [first = 0, ...later] = this.head.packs.map((name) => this.packs.sizes.get(name) ?? 0);
    const isMostlyGarbage = later.length >= MAX_PACKS || later.reduce((sum, size) => sum + size, 0) > first;
    const live = new Set<string>();
    if (root && isMostlyGarbage) await markReachable(this.blobs, root, (id) => !live.has(id) && Boolean(live.add(id)));
    try {
      makePrivateFolder(this.folder);
      const packs = isMostlyGarbage
        ? [this.packs.write(live)]
        : [...this.head.packs, ...(build ? [this.packs.write()] : [])];
      const json = JSON.stringify({ root, packs, files } satisfies Head);
      replaceFile(join(this.folder, HEAD), `${LINKER_VERSION}\n${sha256(json)}\n${json}`);
      this.removeAllBut([HEAD, OUTLINE_ROWS, ...packs]);
    } catch {
      // A cache that cannot be written costs the next command some time, and this one nothing.
    }
  }

  close(): void {
    this.packs.close();
  }

  private removeAllBut(kept: readonly string[]): void {
    for (const name of readdirSync(this.folder).filter((one) => !kept.includes(one))) {
      const file = join(this.folder, name);
      // Another command may have renamed its draft by now.
      const modified = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (this.superseded.includes(name) || Date.now() - modified > ABANDONED_MS) rmSync(file, { force: true });
    }
  }
}
