import { Problem } from "../../problem.ts";
import type { Services } from "../../services.ts";
import { findRepository, headOf } from "../../state/repository.ts";
import { deleteBranch, nextSequence } from "../branches.ts";
import type { PushJob } from "../job-queue.ts";
import { publishSnapshot, type Stored } from "../snapshot.ts";
import { commitSnapshot } from "./commit-snapshot.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";
import { hooksOf } from "./hooks.ts";

const FORGES = { github, gitlab };

/**
 * Moves a branch to wherever the forge has it now, whatever the delivery said. So a late delivery cannot move it back,
 * while a force push can. Resolves to what the next step needs, or to undefined when there is none.
 */
export async function webhookStep(services: Services, repo: string, job: PushJob): Promise<Stored | undefined> {
  const { branch } = job;
  const hook = hooksOf(services).get(repo);
  if (!hook) throw new Problem(404, `HEADWATER_WEBHOOKS no longer has an entry for "${repo}"`);
  const forge = FORGES[hook.forge](hook, services.fetch);
  const ourHead = async (): Promise<string | undefined> => {
    const state = await findRepository(services, repo);
    return state && headOf(state, branch)?.commit;
  };

  const sequence = await nextSequence(services, repo, branch);
  const project = await forge.project();
  const head = await forge.head(branch);
  if (head?.commit === (await ourHead())) return undefined;

  const stored = new Map(job.stored);
  if (head) {
    const snapshot = await commitSnapshot(services, repo, forge, head.commit);
    const push = { ...project, ...head, branch, sequence };
    if (!(await publishSnapshot(services, repo, push, snapshot, stored))) return stored;
  } else {
    await deleteBranch(services, repo, branch, sequence);
  }
  // The branch may have moved meanwhile, and that push's job may have found nothing to do, or lost to this one.
  return (await forge.head(branch))?.commit === (await ourHead()) ? undefined : stored;
}
