import pMap from "p-map";
import { sha256 } from "../bytes.ts";
import { FEW_AT_ONCE } from "../limits.ts";
import type { Services } from "../services.ts";
import { KEYS, type Source, sourceId } from "../state/keys.ts";
import { defaultBranchOf, findRepository, headOf, type Repository } from "../state/repository.ts";
import { parentFiles, type TreeFile } from "../state/tree.ts";
import { checkFileSize } from "./too-large.ts";

/** Past this many, one listing is cheaper than asking for each. */
const MOST_PROBES = 20;

/** Stores a file under its own hash, which wakes extraction. */
export async function storeSource(
  services: Services,
  repo: string,
  reader: string,
  bytes: Uint8Array,
): Promise<Source> {
  checkFileSize("a file", bytes.length);
  const source = { reader, sha256: await sha256(bytes) };
  await services.objects.put(KEYS.source(repo, sourceId(source)), bytes);
  return source;
}

/** Stores uploads, by source id, whose hashes have been checked. */
export async function storeVerified(
  { objects }: Services,
  repo: string,
  sources: ReadonlyMap<string, Uint8Array>,
): Promise<void> {
  await pMap(sources, ([id, bytes]) => objects.put(KEYS.source(repo, id), bytes), FEW_AT_ONCE);
}

/** Undefined where it is missing or damaged. */
export async function readSource(services: Services, repo: string, source: Source): Promise<Uint8Array | undefined> {
  const object = await services.objects.get(KEYS.source(repo, sourceId(source)));
  return object && (await sha256(object.bytes)) === source.sha256 ? object.bytes : undefined;
}

function filesOfParent(services: Services, repo: string, state: Repository, branch: string): Promise<TreeFile[]> {
  return parentFiles(services, repo, (headOf(state, branch) ?? headOf(state, defaultBranchOf(state)))?.tree);
}

/** Git blob id → file, at the branch's head or else the default branch's. Those files need not be fetched again. */
export async function knownBlobs(services: Services, repo: string, branch: string): Promise<Map<string, TreeFile>> {
  const state = await findRepository(services, repo);
  const files = state ? await filesOfParent(services, repo, state, branch) : [];
  return new Map(files.flatMap((file) => (file.blob ? [[file.blob, file]] : [])));
}

/** The sources that the repository lacks, each once. Those of a head are there, since `gc` keeps them. */
export async function missingSources<File extends Source>(
  services: Services,
  repo: string,
  state: Repository,
  branch: string,
  files: readonly File[],
): Promise<File[]> {
  const unsure = new Map(files.map((file) => [sourceId(file), file]));
  for (const file of await filesOfParent(services, repo, state, branch)) unsure.delete(sourceId(file));
  if (unsure.size > MOST_PROBES) {
    const prefix = KEYS.source(repo, "");
    for await (const { key } of services.objects.list(prefix)) unsure.delete(key.slice(prefix.length));
  } else {
    await pMap(
      [...unsure],
      async ([id, file]) => {
        if (await readSource(services, repo, file)) unsure.delete(id);
      },
      FEW_AT_ONCE,
    );
  }
  return [...unsure.values()];
}
