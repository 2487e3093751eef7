import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const makePrivateFolder = (folder: string): void => void mkdirSync(folder, { recursive: true, mode: 0o700 });

/** A command that reads the file meanwhile gets all of the old content or all of the new. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  makePrivateFolder(dirname(path));
  const draft = join(dirname(path), randomUUID());
  try {
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
