import type { Graph } from "../../lib/graph/graph.ts";
import type { Content, Memoised } from "../http/reply.ts";
import type { Call } from "../http/route.ts";
import { resolveRef } from "../state/history.ts";
import type { Manifest } from "../state/repository.ts";
import { graphOf, graphVersion, type Overrides } from "./load-graph.ts";

/** Answers from the graph that the query's `ref`, `env` and `trustDependsOn` choose, and from nothing else. */
export async function graphReply<Json>(
  { services, repo, query }: Call<Overrides & { ref?: string }, unknown>,
  answer: (graph: Graph, manifest: Manifest) => Content<Json> | Promise<Content<Json>>,
): Promise<Memoised<Json>> {
  const manifest = await resolveRef(services, repo, query.ref);
  return {
    version: `${manifest.id} ${graphVersion(manifest, query)}`,
    async make() {
      const content = await answer(await graphOf(services, repo, manifest, query), manifest);
      return { ...content, headers: { "headwater-commit": manifest.commit, ...content.headers } };
    },
  };
}
