import type { Graph } from "../../lib/graph/graph.ts";
import type { Route } from "../http/route.ts";
import type { Services } from "../services.ts";
import type { Manifest } from "../state/repository.ts";

export const documentationRoutes: Route[] = [];

/** Called when a push to the default branch is linked: maybe twice, or after a push with a higher `number`. */
export async function recordDocumentation(
  _services: Services,
  _repo: string,
  _manifest: Manifest,
  _graph: Graph,
): Promise<void> {}
