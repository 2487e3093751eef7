import { LRUCache } from "lru-cache";
import { PACKAGE_VERSION } from "../../lib/versions.generated.ts";
import { sha256 } from "../bytes.ts";
import { perServices, type Services } from "../services.ts";

interface ReplyBase {
  status?: number;
  /** With lower-case names. */
  headers?: Record<string, string>;
}

export type Content<Json> = ReplyBase & ({ json: Json } | { body: string | Uint8Array; type: string });

/** An answer that depends on nothing but the request's URL and `version`, so that it is made once and kept. */
export interface Memoised<Json> {
  /** Empty for an answer that changes only with the code. */
  version: string;
  make(): Promise<Content<Json>>;
}

export type Reply<Json> = Content<Json> | Memoised<Json> | Response;

interface Rendered {
  status: number;
  body: string | Uint8Array;
  headers: Record<string, string>;
}

const answers = perServices(
  () =>
    new LRUCache<string, Rendered>({
      maxSize: 2_000_000,
      maxEntrySize: 500_000,
      sizeCalculation: ({ body }, key) => body.length + key.length + 500,
    }),
);

const versionTags = perServices(() => new LRUCache<string, string>({ max: 200 }));

const etagOf = async (content: string | Uint8Array): Promise<string> => `"${(await sha256(content)).slice(0, 32)}"`;

/** An ETag belongs to one URL, so a version serves for all of them. To hash each body would cost more than a lookup. */
async function versionTag(services: Services, version: string): Promise<string> {
  const etag = versionTags(services).get(version) ?? (await etagOf(`${PACKAGE_VERSION} ${version}`));
  versionTags(services).set(version, etag);
  return etag;
}

const REVALIDATE = "private, no-cache";

const holds = (request: Request, etag: string): boolean =>
  request.headers.get("if-none-match")?.includes(etag) ?? false;

async function rendered(content: Content<unknown>, tagged: boolean, etag?: string): Promise<Rendered> {
  const status = content.status ?? 200;
  const body = "json" in content ? JSON.stringify(content.json) : content.body;
  const headers: Record<string, string> = {
    "content-type": "json" in content ? "application/json" : content.type,
    "cache-control": tagged ? REVALIDATE : "no-store",
    ...content.headers,
  };
  if (tagged && status === 200) headers.etag ??= etag ?? (await etagOf(body));
  return { status, body, headers };
}

async function remembered(services: Services, request: Request, reply: Memoised<unknown>): Promise<Rendered> {
  const key = `${reply.version} ${request.url}`;
  const known = answers(services).get(key);
  if (known) return known;
  const etag = reply.version ? await versionTag(services, reply.version) : undefined;
  if (etag && holds(request, etag)) return { status: 304, body: "", headers: { etag, "cache-control": REVALIDATE } };
  const answer = await rendered(await reply.make(), true, etag);
  answers(services).set(key, answer);
  return answer;
}

/** Gives each answer to a GET an ETag, and 304 to a caller that has it already. */
export async function respond(
  services: Services,
  request: Request,
  reply: Reply<unknown>,
  common: Record<string, string>,
): Promise<Response> {
  if ("ok" in reply) {
    const response = new Response(reply.body, reply);
    for (const [name, value] of Object.entries(common)) response.headers.set(name, value);
    return response;
  }
  const reads = request.method === "GET" || request.method === "HEAD";
  const answer = await ("make" in reply ? remembered(services, request, reply) : rendered(reply, reads));
  // Spreading two objects into one takes V8 several times as long.
  const headers = Object.assign({}, common, answer.headers);
  if (headers.etag && (holds(request, headers.etag) || holds(request, "*"))) {
    return new Response(null, { status: 304, headers });
  }
  return new Response(answer.body as BodyInit, { status: answer.status, headers });
}
