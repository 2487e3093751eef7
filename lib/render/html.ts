import { html } from "hono/html";
import { encodeBase64 } from "hono/utils/encode";
import type { Graph } from "../graph/graph.ts";
import { packGraph } from "../graph/pack.ts";
import { portalScript } from "../portal/assets.ts";
import { contentSecurityPolicy, page } from "../portal/page.ts";

/** The portal for one graph, as one file that needs no server and makes no request. */
export async function renderHtml(graph: Graph, { name }: { name: string }): Promise<string> {
  const script = await portalScript("offline");
  const hash = encodeBase64(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(script)));
  const zipped = new Blob([packGraph(graph) as BlobPart]).stream().pipeThrough(new CompressionStream("gzip"));
  const data = encodeBase64(await new Response(zipped).arrayBuffer());
  return page({
    title: `${name} · Headwater`,
    policy: contentSecurityPolicy(`'sha256-${hash}'`, "'none'"),
    body: `${html`<script id="graph" type="application/octet-stream" data-name="${name}">`}${data}</script>
<script>${script}</script>`,
  });
}
