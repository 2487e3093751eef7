import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { checked } from "../../lib/model/options.ts";
import { sha256 } from "../bytes.ts";
import { FEW_AT_ONCE, LIMITS } from "../limits.ts";
import { Problem } from "../problem.ts";
import { perServices, type Services } from "../services.ts";
import { archived } from "../state/history.ts";
import { KEYS, sourceId } from "../state/keys.ts";
import { RepoName } from "../state/names.ts";
import {
  type Failure,
  findVersioned,
  MANIFEST,
  type Manifest,
  type Repository,
  updateRepository,
} from "../state/repository.ts";
import { encodeTree, type TreeFile } from "../state/tree.ts";
import { encodeStored, type Versioned } from "../state/versioned.ts";
import { checkedSequence, isLate, withBranch } from "./branches.ts";
import { type Push, PushSchema } from "./protocol.ts";
import { missingSources } from "./sources.ts";

const KEPT_FAILURES = 10;

/** The state in which a push was told what is missing. It comes straight back with those files, and starts from there. */
const incomplete = perServices(() => new LRUCache<string, Versioned<Repository>>({ max: 10, ttl: 10_000 }));

/** With `missing`, nothing was published: store those files and call again. */
type Published = { manifest: Manifest; missing?: undefined } | { manifest?: undefined; missing: TreeFile[] };

function checkFiles(files: readonly TreeFile[]): void {
  if (files.length > LIMITS.filesPerPush) {
    throw new Problem(413, `the push has ${files.length} files, and the limit is ${LIMITS.filesPerPush}`);
  }
  const paths = new Set<string>();
  for (const { path } of files) {
    if (paths.has(path)) throw new Problem(400, `the push lists ${JSON.stringify(path)} twice`);
    paths.add(path);
  }
}

/**
 * Keeps a commit, and moves its branch there unless a push with a higher sequence number came first. `attached` are
 * files to store on the way, by source id, already checked against their hashes.
 */
export async function publish(
  services: Services,
  repo: string,
  input: Push,
  attached: ReadonlyMap<string, Uint8Array> = new Map(),
): Promise<Published> {
  checked(RepoName, repo, "the push");
  const { files, options, defaultBranch, ...push } = checked(PushSchema, input, "the push");
  checkFiles(files);
  const sequence = checkedSequence(services, push.sequence);
  const tree = await encodeTree({ options, files });
  const commit = push.commit ?? tree.id.slice(0, 40);
  const id = (await sha256(JSON.stringify([push.branch, commit, tree.id, sequence]))).slice(0, 24);
  const time = new Date(push.time ?? services.now()).toISOString();
  const unattached = files.filter((file) => !attached.has(sourceId(file)));

  let outcome: Published = { missing: [] };
  // All that the commit needs is checked or written between reading the state and writing it. `gc` changes the state
  // before it deletes, so a run of it in between makes the write fail and all of this happen again.
  const change = async (state: Repository): Promise<Repository | undefined> => {
    if ((state.gc?.until ?? 0) > services.now()) throw new Problem(503, "gc is sweeping this repository; try again");
    const missing = await missingSources(services, repo, state, push.branch, unattached);
    await pMap([...attached], ([source, bytes]) => services.objects.put(KEYS.source(repo, source), bytes), FEW_AT_ONCE);
    outcome = { missing };
    if (missing.length > 0) return undefined;
    await services.objects.put(KEYS.tree(repo, tree.id), tree.bytes);

    const repeated = state.recent.find((manifest) => manifest.id === id);
    const late = isLate(state, push.branch, sequence) || undefined;
    const number = state.pushes + 1;
    const manifest = repeated ?? {
      ...push,
      id,
      number,
      sequence,
      commit,
      tree: tree.id,
      files: files.length,
      time,
      late,
    };
    outcome = { manifest };
    if (repeated) return undefined;
    return {
      ...state,
      pushes: number,
      defaultBranch: (late ? undefined : defaultBranch) ?? state.defaultBranch,
      branches: late ? state.branches : withBranch(state, { name: push.branch, sequence, head: manifest }),
      recent: [manifest, ...(await archived(services, repo, state.recent))],
    };
  };
  const key = `${repo} ${id}`;
  const seen = incomplete(services).get(key) ?? (await findVersioned(services, repo));
  incomplete(services).delete(key);
  await updateRepository(services, repo, change, seen);
  if (outcome.missing) incomplete(services).set(key, seen);
  return announced(services, repo, outcome);
}

/** Writing the manifest is the event that has the commit linked, so it comes after the branch has moved. */
async function announced(services: Services, repo: string, outcome: Published): Promise<Published> {
  const { manifest } = outcome;
  if (manifest) await services.objects.put(KEYS.manifest(repo, manifest.id), encodeStored(MANIFEST, manifest));
  return outcome;
}

/** For a push that nobody waits for, such as a webhook's. Readers of the repository see the reason among its pushes. */
export async function recordFailedPush(
  services: Services,
  repo: string,
  { branch, commit, reason }: Omit<Failure, "id" | "time">,
): Promise<void> {
  const id = (await sha256(JSON.stringify([branch, commit, reason]))).slice(0, 24);
  const failure = { id, branch, commit, reason: reason.slice(0, 500), time: new Date(services.now()).toISOString() };
  await updateRepository(services, repo, (state) => ({
    ...state,
    failures: [failure, ...state.failures.filter((other) => other.id !== id)].slice(0, KEPT_FAILURES),
  }));
}
