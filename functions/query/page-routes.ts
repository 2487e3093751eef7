import { portalScript, type ScriptName } from "../../lib/portal/assets.ts";
import { contentSecurityPolicy, page } from "../../lib/portal/page.ts";
import { type Route, route } from "../http/route.ts";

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

export const pageRoutes: Route[] = [
  pageRoute("/", "portal", "The portal"),
  pageRoute("/embed", "frame", "One table's lineage, as a page for an iframe"),
  scriptRoute("embed", "The <headwater-lineage> element"),
  scriptRoute("portal", "The portal's script"),
  scriptRoute("frame", "The iframe page's script"),
];
