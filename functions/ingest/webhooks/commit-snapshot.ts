import { createTarDecoder } from "modern-tar";
import { messageOf } from "../../../lib/model/errors.ts";
import { joined, utf8 } from "../../bytes.ts";
import { inflated } from "../../inflate.ts";
import { LIMITS } from "../../limits.ts";
import { Problem } from "../../problem.ts";
import type { Services } from "../../services.ts";
import { KEYS } from "../../state/keys.ts";
import type { Snapshot, SnapshotFile } from "../snapshot.ts";
import { checkFileSize } from "../too-large.ts";
import type { Forge } from "./forge.ts";

/** From this many new files on, one archive is better than a request each: forges allow some thousands an hour. */
const FEWEST_FOR_ARCHIVE = 100;

async function contentOf(path: string, stream: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream) {
    length += chunk.length;
    checkFileSize(path, length);
    chunks.push(chunk);
  }
  return joined(chunks);
}

async function isBlob(id: string, content: Uint8Array): Promise<boolean> {
  const object = joined([utf8(`blob ${content.length}\0`), content]);
  const digest = new Uint8Array(await crypto.subtle.digest(id.length === 40 ? "SHA-1" : "SHA-256", object));
  return digest.every((byte, at) => byte === Number.parseInt(id.slice(at * 2, at * 2 + 2), 16));
}

/** Leaves out what .gitattributes had the forge drop or rewrite. */
async function* fromArchive(
  archive: ReadableStream<Uint8Array>,
  files: readonly SnapshotFile[],
): AsyncIterable<[string, Uint8Array]> {
  const wanted = new Map(files.map(({ path, blob }) => [path, blob]));
  for await (const { header, body } of inflated(archive).pipeThrough(createTarDecoder())) {
    const path = header.name.slice(header.name.indexOf("/") + 1);
    const blob = wanted.get(path);
    wanted.delete(path);
    if (blob === undefined || header.size > LIMITS.fileBytes) {
      // Not `cancel`: once the decoder has moved on, that drops the next entry's body, whose reader then waits for ever.
      for await (const _ of body);
    } else {
      const content = await contentOf(path, body);
      if (await isBlob(blob, content)) yield [blob, content];
    }
    if (wanted.size === 0) return;
  }
}

export async function commitSnapshot(
  services: Services,
  repo: string,
  forge: Forge,
  commit: string,
): Promise<Snapshot> {
  async function read({ path, blob }: SnapshotFile): Promise<Uint8Array> {
    const content = await contentOf(path, await forge.blob(blob));
    if (!(await isBlob(blob, content))) throw new Problem(502, `what the forge sent for ${path} is not blob ${blob}`);
    return content;
  }

  return {
    files: await forge.files(commit),
    read,

    // A .gitignore is no source, so without this copy every push would fetch it again.
    async readOften(file) {
      const key = KEYS.forgeBlob(repo, file.blob);
      const kept = (await services.objects.get(key))?.bytes;
      if (kept && (await isBlob(file.blob, kept))) return kept;
      const content = await read(file);
      await services.objects.put(key, content);
      return content;
    },

    async *readMany(files) {
      if (files.length < FEWEST_FOR_ARCHIVE) return;
      try {
        yield* fromArchive(await forge.archive(commit), files);
      } catch (error) {
        services.log({
          level: "info",
          repo,
          commit,
          archive: "failed; fetching file by file",
          error: messageOf(error),
        });
      }
    },
  };
}
