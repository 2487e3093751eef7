import { LRUCache } from "lru-cache";
import pMap from "p-map";
import * as v from "valibot";
import { checked, OptionsSchema } from "../../lib/model/options.ts";
import { sha256 } from "../bytes.ts";
import { FEW_AT_ONCE, LIMITS } from "../limits.ts";
import { Problem } from "../problem.ts";
import { perServices, type Services } from "../services.ts";
import { archived } from "../state/history.ts";
import { KEYS, sourceId } from "../state/keys.ts";
import { BranchName, CommitId, FilePath, ReaderId, RepoName, Sha256, WebUrl } from "../state/names.ts";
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
import { missingSources } from "./sources.ts";

const KEPT_FAILURES = 10;

/** The state in which a push was told what is missing. It comes straight back with those files, and starts from there. */
const incomplete = perServices(() => new LRUCache<string, Versioned<Repository>>({ max: 10, ttl: 10_000 }));

const firstLine = (length: number): v.GenericSchema<string> =>
  v.pipe(
    v.string(),
    v.transform((text) => text.slice(0, length).split(/[\r\n]/, 1)[0] ?? ""),
  );

export const Sequence = v.pipe(
  v.number(),
  v.safeInteger(),
  v.minValue(0),
  v.description("When the push was made, in milliseconds since 1970. A branch never moves to a lower one."),
);

export const PushEntries = {
  branch: BranchName,
  /** Without one, the commit is named after its content. */
  commit: v.optional(CommitId),
  sequence: v.optional(Sequence),
  author: v.optional(firstLine(200)),
  time: v.optional(
    v.pipe(
      v.string(),
      v.check((time) => /^\d{4}-\d\d-\d\d/.test(time) && !Number.isNaN(Date.parse(time)), "must be an ISO 8601 time"),
    ),
  ),
  message: v.optional(firstLine(120)),
  webUrl: v.optional(WebUrl),
  folder: v.optional(FilePath),
  defaultBranch: v.optional(BranchName),
  options: v.optional(OptionsSchema, {}),
  files: v.array(
    v.object({
      path: FilePath,
      reader: ReaderId,
      sha256: Sha256,
      blob: v.optional(v.pipe(v.string(), v.maxLength(200))),
    }),
  ),
};
const PushSchema = v.object(PushEntries);
export type Push = v.InferInput<typeof PushSchema>;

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

function checkedSequence(services: Services, sequence = services.now()): number {
  if (sequence <= services.now() + LIMITS.clockSkewMs) return sequence;
  throw new Problem(
    400,
    `the sequence number ${sequence} is in the future and would block later pushes; check the clock`,
  );
}

function withBranch({ branches }: Repository, branch: Repository["branches"][number]): Repository["branches"] {
  const index = branches.findIndex(({ name }) => name === branch.name);
  if (index >= 0) return branches.with(index, branch);
  if (branches.length < LIMITS.branches) return [...branches, branch];
  const [longestDeleted] = branches.filter(({ head }) => !head).sort((a, b) => a.sequence - b.sequence);
  if (longestDeleted) return [...branches.filter((other) => other !== longestDeleted), branch];
  throw new Problem(409, `the repository has ${LIMITS.branches} branches, which is the limit; delete some`);
}

function isLate(state: Repository, name: string, sequence: number): boolean {
  const branch = state.branches.find((other) => other.name === name);
  return branch !== undefined && (sequence < branch.sequence || (sequence === branch.sequence && !branch.head));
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
  // before it deletes, so a sweep in between makes the write fail and all of this happen again.
  const change = async (state: Repository): Promise<Repository | undefined> => {
    if ((state.sweep?.until ?? 0) > services.now()) throw new Problem(503, "gc is sweeping this repository; try again");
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

/** Its commits stay. Resolves to false where a push with a higher sequence number came first. */
export async function deleteBranch(services: Services, repo: string, name: string, at?: number): Promise<boolean> {
  checked(BranchName, name, "the branch");
  const sequence = checkedSequence(services, at);
  const after = await updateRepository(services, repo, (state) =>
    isLate(state, name, sequence) ? undefined : { ...state, branches: withBranch(state, { name, sequence }) },
  );
  return !after.branches.some((branch) => branch.name === name && branch.head);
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
