import { problemOf, StillExtracting, TITLES } from "../problem.ts";
import type { Content } from "./reply.ts";

export function failureReply(error: unknown): Content<unknown> {
  const headers: Record<string, string> = { "cache-control": "no-store" };
  if (error instanceof StillExtracting) {
    const json = { state: "extracting", progress: error.progress };
    return { status: 202, json, headers: { ...headers, "retry-after": "1" } };
  }
  const { status, message } = problemOf(error);
  if (status === 401) headers["www-authenticate"] = "Bearer";
  if (status === 503) headers["retry-after"] = "1";
  const body = JSON.stringify({ type: "about:blank", title: TITLES[status], status, detail: message.slice(0, 2000) });
  return { status, body, type: "application/problem+json", headers };
}
