import { LRUCache } from "lru-cache";
import { checked } from "../../lib/model/options.ts";
import { sha256 } from "../bytes.ts";
import { LIMITS } from "../limits.ts";
import { Problem } from "../problem.ts";
import { perServices, type Services } from "../services.ts";
import { roomMade } from "../state/history.ts";
import { KEYS, sourceId } from "../state/keys.ts";
import { RepoName } from "../state/names.ts";
import { findVersioned, MANIFEST, type Manifest, type Repository, updateRepository } from "../state/repository.ts";
import { encodeTree, type TreeFile } from "../state/tree.ts";
import { encodeStored, type Versioned } from "../state/versioned.ts";
import { checkedSequence, isLate, withBranch } from "./branches.ts";
import { type Push, PushSchema } from "./protocol.ts";
import { missingSources, storeVerified } from "./sources.ts";

/** The state in which a push was told what is missing. It comes straight back with those files, and starts from there. */
const incomplete = perServices(() => new LRUCache<string, Versioned<Repository>>({ max: 10, ttl: 10_000 }));

/** With `missing`, nothing was published: store or attach those files, and call again. */
type Published =
  | { manifest: Manifest; missing?: undefined; receipt?: undefined }
  | { manifest?: undefined; missing: TreeFile[]; receipt: string };

interface Attachments {
  /** Files to store on the way, by source id, already checked against their hashes. */
  attached?: ReadonlyMap<string, Uint8Array>;
  /** From the answer that asked for these files. */
  receipt?: string;
}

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
 * Says that a tree lacked only these sources, so that whichever instance is sent them need not look again. It holds until
 * the next push or `gc`. It is no signature: a client that makes one up spoils only the repository that it may push to.
 */
function receiptFor({ pushes, gc }: Repository, tree: string, lacked: Iterable<string>): Promise<string> {
  return sha256(JSON.stringify([pushes, gc?.count, tree, [...lacked].sort()]));
}

async function withPush(
  services: Services,
  repo: string,
  state: Repository,
  manifest: Manifest,
  defaultBranch: string | undefined,
): Promise<Repository> {
  const { branch, sequence, number, late } = manifest;
  const kept = { ...state, pushes: number, recent: [manifest, ...(await roomMade(services, repo, state.recent))] };
  if (late) return kept;
  const branches = withBranch(state, { name: branch, sequence, head: manifest });
  return { ...kept, branches, defaultBranch: defaultBranch ?? state.defaultBranch };
}

/** Keeps a commit, and moves its branch there unless a push with a higher sequence number came first. */
export async function publish(
  services: Services,
  repo: string,
  input: Push,
  { attached = new Map(), receipt }: Attachments = {},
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
  const details = { ...push, id, sequence, commit, time, tree: tree.id, files: files.length };
  const light = attached.size === 1 || undefined;

  let outcome: Published = { missing: [], receipt: "" };
  // All that the commit needs is checked or written between reading the state and writing it. `gc` changes the state
  // before it deletes, so a run of it in between makes the write fail and all of this happen again.
  const change = async (state: Repository): Promise<Repository | undefined> => {
    if ((state.gc?.until ?? 0) > services.now()) throw new Problem(503, "gc is sweeping this repository; try again");
    const isChecked = receipt === (await receiptFor(state, tree.id, attached.keys()));
    const missing = isChecked ? [] : await missingSources(services, repo, state, push.branch, unattached);
    await storeVerified(services, repo, attached);
    if (missing.length > 0) {
      outcome = { missing, receipt: await receiptFor(state, tree.id, missing.map(sourceId)) };
      return undefined;
    }
    await services.objects.put(KEYS.tree(repo, tree.id), tree.bytes);

    const repeated = state.recent.find((manifest) => manifest.id === id);
    const late = isLate(state, push.branch, sequence) || undefined;
    const manifest = repeated ?? { ...details, number: state.pushes + 1, late, light };
    outcome = { manifest };
    return repeated ? undefined : withPush(services, repo, state, manifest, defaultBranch);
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
