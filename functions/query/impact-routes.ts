import * as v from "valibot";
import { impact } from "../../lib/graph/impact/impact.ts";
import { ImpactSchema } from "../../lib/model/impact.ts";
import { IMPACT_FORMATS, renderImpact } from "../../lib/render/impact.ts";
import { MEDIA_TYPES } from "../../lib/render/media-types.ts";
import { type Route, route } from "../http/route.ts";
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
      limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(10_000)), 2000),
      format: v.optional(v.picklist(IMPACT_FORMATS), "json"),
    },
    response: ImpactSchema,
    mediaTypes: IMPACT_FORMATS.map((format) => MEDIA_TYPES[format]),
    async handle({ services, repo, query }) {
      const base = await loadGraph(services, repo, query.base, query);
      const head = await loadGraph(services, repo, query.ref, query);
      const found = impact(base.graph, head.graph, query.limit);
      return { body: renderImpact(found, query.format), type: MEDIA_TYPES[query.format] };
    },
  }),
];
