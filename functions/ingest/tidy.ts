import { repack } from "../query/load-graph.ts";
import { perServices, type Services } from "../services.ts";
import { archive, isArchivingDue } from "../state/history.ts";
import { defaultBranchOf, findRepository, headOf } from "../state/repository.ts";
import { queueJob } from "./job-queue.ts";

// Work that would otherwise make an occasional small push slow.

/** Repository → the time of the state that was last looked at, so that an idle one costs no read. */
const looked = perServices(() => new Map<string, number>());

/** `modified` is when the repository's state was last written. */
export async function checkTidiness(services: Services, repo: string, modified: number): Promise<void> {
  if (looked(services).get(repo) === modified) return;
  const repository = await findRepository(services, repo);
  if (repository && isArchivingDue(repository)) await queueJob(services, repo, { kind: "tidy" });
  looked(services).set(repo, modified);
}

export async function tidy(services: Services, repo: string): Promise<void> {
  const repository = await archive(services, repo);
  const head = headOf(repository, defaultBranchOf(repository));
  if (head) await repack(services, repo, head);
}
