import { checked } from "../../lib/model/options.ts";
import { LIMITS } from "../limits.ts";
import { Problem } from "../problem.ts";
import type { Services } from "../services.ts";
import { BranchName } from "../state/names.ts";
import { findRepository, type Repository, updateRepository } from "../state/repository.ts";

export function checkedSequence(services: Services, sequence = services.now()): number {
  if (sequence <= services.now() + LIMITS.clockSkewMs) return sequence;
  throw new Problem(
    400,
    `the sequence number ${sequence} is in the future and would block later pushes; check the clock`,
  );
}

export function withBranch({ branches }: Repository, branch: Repository["branches"][number]): Repository["branches"] {
  const index = branches.findIndex(({ name }) => name === branch.name);
  if (index >= 0) return branches.with(index, branch);
  if (branches.length < LIMITS.branches) return [...branches, branch];
  const [longestDeleted] = branches.filter(({ head }) => !head).sort((a, b) => a.sequence - b.sequence);
  if (longestDeleted) return [...branches.filter((other) => other !== longestDeleted), branch];
  throw new Problem(409, `the repository has ${LIMITS.branches} branches, which is the limit; delete some`);
}

export function isLate(state: Repository, name: string, sequence: number): boolean {
  const branch = state.branches.find((other) => other.name === name);
  return branch !== undefined && (sequence < branch.sequence || (sequence === branch.sequence && !branch.head));
}

/** Beats the branch's present number even if clocks differ. Take it before looking at what the branch should hold. */
export async function nextSequence(services: Services, repo: string, branch: string): Promise<number> {
  const current = (await findRepository(services, repo))?.branches.find(({ name }) => name === branch);
  return Math.max(services.now(), (current?.sequence ?? 0) + 1);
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
