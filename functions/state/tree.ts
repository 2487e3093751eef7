import { LRUCache } from "lru-cache";
import * as v from "valibot";
import { OptionsSchema } from "../../lib/model/options.ts";
import { sha256 } from "../bytes.ts";
import { Problem } from "../problem.ts";
import { perServices, type Services } from "../services.ts";
import { KEYS } from "./keys.ts";
import { decodeStored, encodeStored } from "./versioned.ts";

const TreeSchema = v.object({
  options: OptionsSchema,
  files: v.array(v.object({ path: v.string(), reader: v.string(), sha256: v.string(), blob: v.optional(v.string()) })),
});
const TREE = { format: 1, schema: TreeSchema };

/** All that decides a commit's lineage. It is stored under its own hash, so commits with the same files share one. */
export type Tree = v.InferOutput<typeof TreeSchema>;
export type TreeFile = Tree["files"][number];

// A push asks twice for its parent's tree: to learn what is missing, and to publish.
const recent = perServices(() => new LRUCache<string, Tree>({ max: 1 }));

export async function encodeTree({ options, files }: Tree): Promise<{ id: string; bytes: Uint8Array }> {
  const sorted = files
    .map(({ path, reader, sha256, blob }) => ({ path, reader, sha256, blob }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const bytes = encodeStored(TREE, { options, files: sorted });
  return { id: await sha256(bytes), bytes };
}

/** Undefined where it is missing or damaged. */
export async function findTree(services: Services, repo: string, id: string): Promise<Tree | undefined> {
  const key = KEYS.tree(repo, id);
  const object = await services.objects.get(key);
  return object && (await sha256(object.bytes)) === id ? decodeStored(TREE, key, object.bytes) : undefined;
}

export async function readTree(services: Services, repo: string, id: string): Promise<Tree> {
  const tree = await findTree(services, repo, id);
  if (!tree) throw new Problem(500, `the commit's list of files (${KEYS.tree(repo, id)}) is lost; push it again`);
  return tree;
}

/** A parent only saves work, so one that is lost counts as having no files. */
export async function parentFiles(services: Services, repo: string, id: string | undefined): Promise<TreeFile[]> {
  if (id === undefined) return [];
  const key = KEYS.tree(repo, id);
  const tree = recent(services).get(key) ?? (await findTree(services, repo, id));
  recent(services).set(key, tree);
  return tree?.files ?? [];
}

export function forgetParent(services: Services): void {
  recent(services).clear();
}
