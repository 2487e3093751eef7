import * as v from "valibot";
import { checked } from "../../lib/model/options.ts";
import { recordDocumentation } from "../query/documentation.ts";
import { linkAhead } from "../query/load-graph.ts";
import type { Services } from "../services.ts";
import { findManifest } from "../state/history.ts";
import { RepoName } from "../state/names.ts";
import { defaultBranchOf, findRepository } from "../state/repository.ts";

const ManifestKey = v.strictTuple([v.literal("manifests"), RepoName, v.string()]);

/** Links a commit ahead of its first lookup. The repository's state says whether it is kept, and where it stands. */
export async function handleManifest(services: Services, key: string): Promise<void> {
  const [, repo, id] = checked(ManifestKey, key.split("/"), "the event's key");
  const repository = await findRepository(services, repo);
  if (!repository) return;
  const manifest = await findManifest(services, repo, repository, id);
  if (!manifest) return;

  const graph = await linkAhead(services, repo, manifest);
  // A branch that stands in for a default branch not yet pushed must not start that branch's documentation.
  const documented = repository.defaultBranch ?? defaultBranchOf(repository);
  if (manifest.branch === documented && !manifest.late) await recordDocumentation(services, repo, manifest, graph);
}
