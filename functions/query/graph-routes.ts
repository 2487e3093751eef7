import * as v from "valibot";
import { dag } from "../../lib/graph/dag.ts";
import type { Graph } from "../../lib/graph/graph.ts";
import { lineage } from "../../lib/graph/lineage.ts";
import type { Selection } from "../../lib/graph/select.ts";
import {
  DagQueryEntries,
  DagSchema,
  type Lineage,
  LineageQueryEntries,
  LineageSchema,
} from "../../lib/model/documents.ts";
import { wholeNumber } from "../../lib/model/whole-number.ts";
import { DAG_FORMATS, type DagFormat, renderDag } from "../../lib/render/dag.ts";
import { LINEAGE_FORMATS, renderLineage } from "../../lib/render/lineage.ts";
import { MEDIA_TYPES } from "../../lib/render/media-types.ts";
import type { Content } from "../http/reply.ts";
import { type Route, route } from "../http/route.ts";
import { errorCount, graphReply } from "./graph-reply.ts";
import { Across, joinedReply } from "./joined-graph.ts";
import { GraphQueryEntries } from "./load-graph.ts";

/** An unescaped `+` arrives as a space, so `select=+orders` and `select=2+orders+1` are read as they were typed. */
const Selector = v.optional(
  v.pipe(
    v.string(),
    v.transform((text) => text.replace(/^(\d*) /, "$1+").replace(/ (\d*)(?=,|$)/g, "+$1")),
  ),
);

/** A diagram has no field to say that it is only a part. */
const truncation = ({ truncated }: { truncated?: boolean }): Record<string, string> =>
  truncated ? { "headwater-truncated": "true" } : {};

async function dagContent(graph: Graph, query: Selection, format: DagFormat): Promise<Content<never>> {
  const body = await renderDag(graph, query, format);
  // A cycle between pipelines is an error that only the DAG has.
  const { truncated, diagnostics } = dag(graph, format === "job" ? { ...query, limit: undefined } : query);
  return { body, type: MEDIA_TYPES[format], headers: { ...truncation({ truncated }), ...errorCount(diagnostics) } };
}

/** One job cannot be deployed from several repositories. */
const JOINED_FORMATS = DAG_FORMATS.filter((format) => format !== "job");

// The usual limits keep an answer well inside the 6 MB that Lambda can send.
export const graphRoutes: Route[] = [
  route({
    method: "get",
    path: "/v1/repos/{repo}/lineage",
    summary: "Walk from a table or column, or page through all of a repository's lineage",
    access: "read",
    query: {
      ...LineageQueryEntries,
      ...GraphQueryEntries,
      across: Across,
      observed: v.optional(v.pipe(v.boolean(), v.description("Whether a walk follows edges seen at run time")), true),
      limit: v.optional(wholeNumber(1, 50_000), 5000),
      format: v.optional(v.picklist(LINEAGE_FORMATS), "json"),
    },
    response: LineageSchema,
    mediaTypes: LINEAGE_FORMATS.map((format) => MEDIA_TYPES[format]),
    handle(call) {
      const { table, across, observed, format } = call.query;
      return joinedReply<Lineage>(call, { across, observed: observed && table !== undefined }, (graph) => {
        const document = lineage(graph, call.query);
        const headers = truncation(document);
        if (format === "json") return { json: document, headers };
        return { body: renderLineage(document, format), type: MEDIA_TYPES[format], headers };
      });
    },
  }),
  route({
    method: "get",
    path: "/v1/repos/{repo}/dag",
    summary: "Give the order in which tasks, groups or pipelines can run",
    access: "read",
    query: {
      ...DagQueryEntries,
      select: Selector,
      exclude: Selector,
      ...GraphQueryEntries,
      limit: v.optional(wholeNumber(1, 50_000), 5000),
      format: v.optional(v.picklist(DAG_FORMATS), "json"),
    },
    response: DagSchema,
    mediaTypes: DAG_FORMATS.map((format) => MEDIA_TYPES[format]),
    handle: (call) => graphReply(call, (graph) => dagContent(graph, call.query, call.query.format)),
  }),
  route({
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
  }),
];
