import { sign, verify } from "hono/jwt";
import * as v from "valibot";
import { sameInConstantTime, sha256 } from "../bytes.ts";
import { Problem } from "../problem.ts";
import type { Services } from "../services.ts";

/** What a caller may do. */
export interface Grant {
  /** `*` stands for all. */
  repos: readonly string[];
  push: boolean;
  /** Of the lasting token, where the caller showed one. */
  hash?: string;
  shortLived?: true;
}

export const NO_ACCESS: Grant = { repos: [], push: false };
const FULL_ACCESS: Grant = { repos: ["*"], push: true };
const LOOPBACK_HOST = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i;
const ISSUER_LENGTH = 16;
const Claims = v.object({ repo: v.string(), iss: v.string(), exp: v.number() });

export const isLoopbackHost = (host: string): boolean => LOOPBACK_HOST.test(host);
export const mayRead = ({ repos }: Grant, repo: string): boolean => repos.includes("*") || repos.includes(repo);

/** With no tokens, only the address protects the server, and a web page could reach it through the user's browser. */
export function guardOpenServer({ settings, loopback }: Services, request: Request): void {
  if (settings.tokens.length > 0) return;
  if (!loopback) throw new Problem(403, "this server has no tokens; set HEADWATER_TOKENS (see `headwater token`)");
  const host = request.headers.get("host") ?? new URL(request.url).host;
  if (!isLoopbackHost(host)) throw new Problem(403, "a server without tokens answers only to a loopback Host");
  const origin = request.headers.get("origin");
  if (origin !== null && origin !== `http://${host}` && !settings.allowedOrigins.includes(origin)) {
    throw new Problem(403, "this Origin is not in HEADWATER_ALLOWED_ORIGINS");
  }
}

async function shortLivedGrant({ settings, now }: Services, token: string): Promise<Grant | undefined> {
  if (!settings.signingKey) return undefined;
  const payload = await verify(token, settings.signingKey, { alg: "HS256", exp: false }).catch(() => undefined);
  if (!v.is(Claims, payload)) return undefined;
  if (payload.exp * 1000 <= now()) throw new Problem(401, "the token has expired");
  // Withdrawing a lasting token withdraws those that it was swapped for.
  const issuer = settings.tokens.find(
    (entry) => entry.hash.slice(0, ISSUER_LENGTH) === payload.iss && mayRead(entry, payload.repo),
  );
  return issuer && { repos: [payload.repo], push: false, shortLived: true };
}

export async function authenticate(services: Services, request: Request): Promise<Grant> {
  if (services.settings.tokens.length === 0) return FULL_ACCESS;
  const token = /^Bearer +(\S{1,1000})$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (!token) throw new Problem(401, "send a token, as `Authorization: Bearer TOKEN`");
  const hash = await sha256(token);
  const [lasting] = services.settings.tokens.filter((entry) => sameInConstantTime(entry.hash, hash));
  const grant = lasting ?? (await shortLivedGrant(services, token));
  if (!grant) throw new Problem(401, "the token is not one of this server's");
  return grant;
}

export async function shortLivedToken(
  { settings, now }: Services,
  grant: Grant,
  repo: string,
  seconds: number,
): Promise<{ token: string; expires: string }> {
  if (grant.shortLived) throw new Problem(403, "a short-lived token cannot be swapped for another");
  if (!settings.signingKey || !grant.hash) {
    throw new Problem(501, "short-lived tokens need HEADWATER_TOKENS and HEADWATER_SIGNING_KEY on the server");
  }
  const exp = Math.floor(now() / 1000) + seconds;
  const token = await sign({ repo, iss: grant.hash.slice(0, ISSUER_LENGTH), exp }, settings.signingKey, "HS256");
  return { token, expires: new Date(exp * 1000).toISOString() };
}
