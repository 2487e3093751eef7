import * as v from "valibot";
import { DocumentationHistorySchema } from "../../lib/documentation/history.ts";
import { LedgerError, ledgerOf, readHistory, recordVersions } from "../../lib/documentation/ledger.ts";
import { descriptionsIn } from "../../lib/documentation/versions.ts";
import type { Graph } from "../../lib/graph/graph.ts";
import { type Route, route } from "../http/route.ts";
import { Problem } from "../problem.ts";
import type { Services } from "../services.ts";
import { type Manifest, readRepository } from "../state/repository.ts";

function asProblem(error: unknown): never {
  throw error instanceof LedgerError ? new Problem(500, error.message) : error;
}

export const documentationRoutes: Route[] = [
  route({
    method: "get",
    path: "/v1/repos/{repo}/documentation",
    summary: "List the versions of each task's description on the default branch",
    access: "read",
    query: { task: v.optional(v.string()) },
    response: DocumentationHistorySchema,
    async handle({ services, repo, query }) {
      await readRepository(services, repo);
      const { tasks } = await readHistory(ledgerOf(services.objects, repo)).catch(asProblem);
      const wanted = query.task;
      const named = tasks.filter(
        ({ project, task }) => wanted === undefined || [task, project + task].includes(wanted),
      );
      return { json: { tasks: named } };
    },
  }),
];

/** Called when a push to the default branch is linked: maybe twice, or after a push with a higher `number`. */
export async function recordDocumentation(
  services: Services,
  repo: string,
  { commit, number }: Manifest,
  graph: Graph,
): Promise<void> {
  const descriptions = descriptionsIn(graph);
  // A task that loses its description keeps its version, so there is nothing to record.
  if (descriptions.length === 0) return;
  const recording = { time: services.now(), commit, sequence: number };
  await recordVersions(ledgerOf(services.objects, repo), descriptions, recording).catch(asProblem);
}
