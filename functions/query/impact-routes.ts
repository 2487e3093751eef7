import * as v from "valibot";
import type { Graph } from "../../lib/graph/graph.ts";
import { impact } from "../../lib/graph/impact/impact.ts";
import { joinGraphs } from "../../lib/graph/join.ts";
import { ImpactSchema } from "../../lib/model/impact.ts";
import { IMPACT_FORMATS, renderImpact } from "../../lib/render/impact.ts";
import { MEDIA_TYPES } from "../../lib/render/media-types.ts";
import { type Route, route } from "../http/route.ts";
import { Across, otherHeads, partsOf } from "./joined-graph.ts";
import { GraphQueryEntries, loadGraph } from "./load-graph.ts";

export const impactRoutes: Route[] = [
  route({
    method: "get",
    path: "/v1/repos/{repo}/impact",
    summary: "Say what `ref` changes and breaks, compared with `base`",
    access: "read",
    query: {
      ...GraphQueryEntries,
      base: v.pipe(v.string(), v.nonEmpty(), v.maxLength(255), v.description("A branch or commit to compare with")),
      across: Across,
      limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(10_000)), 2000),
      format: v.optional(v.picklist(IMPACT_FORMATS), "json"),
    },
    response: ImpactSchema,
    mediaTypes: IMPACT_FORMATS.map((format) => MEDIA_TYPES[format]),
    async handle(call) {
      const { services, repo, query } = call;
      const base = await loadGraph(services, repo, query.base, query);
      const head = await loadGraph(services, repo, query.ref, query);
      const others = query.across ? await partsOf(call, await otherHeads(call)) : undefined;
      const amongOthers = (graph: Graph): Graph =>
        others ? joinGraphs([{ repository: repo, graph }, ...others], repo) : graph;
      const found = impact(amongOthers(base.graph), amongOthers(head.graph), query.limit);
      return { body: renderImpact(found, query.format), type: MEDIA_TYPES[query.format] };
    },
  }),
];
