import { unpackGraph } from "../../graph/pack.ts";
import { Explorer } from "../app/explorer.tsx";
import { mount } from "../app/mount.ts";
import { localSource } from "../source/local-source.ts";
import type { Source } from "../source/source.ts";
import { State } from "../views/states.tsx";

/** lib/render/html.ts puts the graph here, packed, gzipped and in base64. */
const holder = document.getElementById("graph");
const name = holder?.dataset.name ?? "";

async function readSource(): Promise<Source | undefined> {
  const zipped = Uint8Array.from(atob(holder?.textContent ?? ""), (character) => character.charCodeAt(0));
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const graph = unpackGraph(new Uint8Array(await new Response(stream).arrayBuffer()));
  return graph && localSource(graph);
}

readSource()
  .catch(() => undefined)
  .then((source) =>
    mount(
      source ? (
        <Explorer name={name} source={source} heading={<strong class="repository-name">{name}</strong>} />
      ) : (
        <State icon="warning" title="This file is damaged" urgent>
          <p>Its graph cannot be read. Export it again.</p>
        </State>
      ),
    ),
  );
