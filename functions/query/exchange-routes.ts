import * as v from "valibot";
import { DagQueryEntries, DagSchema } from "../../lib/model/documents.ts";
import { wholeNumber } from "../../lib/model/whole-number.ts";
import { DAG_FORMATS } from "../../lib/render/dag.ts";
import { MEDIA_TYPES } from "../../lib/render/media-types.ts";
import { type Route, route } from "../http/route.ts";
import { dagContent, Selector } from "./graph-routes.ts";
import { joinedReply } from "./joined-graph.ts";
import { observedRoutes } from "./observed-routes.ts";
import { systemTableRoutes } from "./system-table-routes.ts";

/** One job cannot be deployed from several repositories. */
const JOINED_FORMATS = DAG_FORMATS.filter((format) => format !== "job");

const joinedDag = route({
  method: "get",
  path: "/v1/dag",
  summary: "Give one DAG of the default branches of all the repositories that the token may read",
  access: "read",
  query: {
    ...DagQueryEntries,
    level: v.optional(DagQueryEntries.level.wrapped, "repository"),
    select: Selector,
    exclude: Selector,
    limit: v.optional(wholeNumber(1, 50_000), 5000),
    format: v.optional(v.picklist(JOINED_FORMATS), "json"),
  },
  response: DagSchema,
  mediaTypes: JOINED_FORMATS.map((format) => MEDIA_TYPES[format]),
  handle: ({ query, ...call }) =>
    joinedReply({ ...call, query: {} }, { across: true }, (graph) => dagContent(graph, query, query.format)),
});

export const exchangeRoutes: Route[] = [joinedDag, ...systemTableRoutes, ...observedRoutes];
