import * as v from "valibot";
import { search } from "../../lib/graph/search.ts";
import { overview, tableDetails, taskDetails } from "../../lib/graph/table-details.ts";
import {
  OverviewSchema,
  SEARCH_KINDS,
  SearchSchema,
  TableDetailsSchema,
  TaskDetailsSchema,
} from "../../lib/model/explorer.ts";
import { wholeNumber } from "../../lib/model/whole-number.ts";
import { portalScript, type ScriptName } from "../../lib/portal/assets.ts";
import { contentSecurityPolicy, page } from "../../lib/portal/page.ts";
import { type Route, route } from "../http/route.ts";
import { graphReply } from "./graph-reply.ts";
import { GraphQueryEntries } from "./load-graph.ts";

const PageEntries = {
  limit: v.optional(wholeNumber(1, 1000)),
  offset: v.optional(wholeNumber(0)),
};

function scriptRoute(name: ScriptName, summary: string): Route {
  const headers = { "access-control-allow-origin": "*", "cross-origin-resource-policy": "cross-origin" };
  return route({
    method: "get",
    path: `/${name}.js`,
    summary,
    access: "public",
    mediaTypes: ["text/javascript"],
    handle: () => ({
      version: "",
      make: async () => ({ body: await portalScript(name), type: "text/javascript; charset=utf-8", headers }),
    }),
  });
}

/** A page holds no data, so it needs no token. The origins that may call the server may also frame it. */
function pageRoute(path: string, script: ScriptName, summary: string): Route {
  return route({
    method: "get",
    path,
    summary,
    access: "public",
    mediaTypes: ["text/html"],
    async handle({ services }) {
      // Says so if there has been no build, where the page would only stay blank.
      await portalScript(script);
      const ancestors = ["'self'", ...services.settings.allowedOrigins].join(" ");
      const policy = `${contentSecurityPolicy("'self'", "'self'")}; frame-ancestors ${ancestors}`;
      return {
        body: page({ title: "Headwater", body: `<script src="${script}.js"></script>` }),
        type: "text/html; charset=utf-8",
        headers: { "content-security-policy": policy },
      };
    },
  });
}

export const portalRoutes: Route[] = [
  route({
    method: "get",
    path: "/v1/repos/{repo}/search",
    summary: "Find tables, columns and tasks by name",
    access: "read",
    query: {
      q: v.optional(v.pipe(v.string(), v.maxLength(500))),
      kind: v.optional(v.picklist(SEARCH_KINDS)),
      ...PageEntries,
      ...GraphQueryEntries,
    },
    response: SearchSchema,
    handle: (call) => graphReply(call, (graph) => ({ json: search(graph, call.query) })),
  }),
  route({
    method: "get",
    path: "/v1/repos/{repo}/table",
    summary: "Describe a table: its columns, owner, producers and consumers",
    access: "read",
    query: { name: v.string(), ...GraphQueryEntries },
    response: TableDetailsSchema,
    handle: (call) => graphReply(call, (graph) => ({ json: tableDetails(graph, call.query.name) })),
  }),
  route({
    method: "get",
    path: "/v1/repos/{repo}/task",
    summary: "Describe a task: its file, owner, reads and writes",
    access: "read",
    query: { name: v.string(), ...GraphQueryEntries },
    response: TaskDetailsSchema,
    handle: (call) => graphReply(call, (graph) => ({ json: taskDetails(graph, call.query.name) })),
  }),
  route({
    method: "get",
    path: "/v1/repos/{repo}/overview",
    summary: "Count what a repository holds, and page through its untraced tasks and diagnostics",
    access: "read",
    query: { ...PageEntries, ...GraphQueryEntries },
    response: OverviewSchema,
    handle: (call) => graphReply(call, (graph) => ({ json: overview(graph, call.query) })),
  }),
  pageRoute("/", "portal", "The portal"),
  pageRoute("/embed", "frame", "One table's lineage, as a page for an iframe"),
  scriptRoute("embed", "The <headwater-lineage> element"),
  scriptRoute("portal", "The portal's script"),
  scriptRoute("frame", "The iframe page's script"),
];
