import * as v from "valibot";
import { HeadwaterError, unknownName } from "../../lib/model/errors.ts";
import { optionGroup } from "../../lib/model/options.ts";
import { sha256 } from "../bytes.ts";
import { type Route, route } from "../http/route.ts";
import { LIMITS } from "../limits.ts";
import { Problem } from "../problem.ts";
import { sourceId } from "../state/keys.ts";
import { BranchName } from "../state/names.ts";
import { headsOf, readRepository } from "../state/repository.ts";
import { deleteBranch } from "./branches.ts";
import {
  bytesOf,
  PushAnswerSchema,
  PushEntries,
  PushStatusSchema,
  PushSummarySchema,
  Sequence,
  type Upload,
  UploadSchema,
} from "./protocol.ts";
import { publish } from "./publish.ts";
import { accepted, pushStatus } from "./push-status.ts";
import { storeVerified } from "./sources.ts";
import { checkFileSize } from "./too-large.ts";

/** Source id → bytes. Every file is checked before any is stored. */
async function verified(uploads: readonly Upload[]): Promise<Map<string, Uint8Array>> {
  if (uploads.length > LIMITS.filesPerUpload) {
    throw new Problem(413, `the request carries ${uploads.length} files, and the limit is ${LIMITS.filesPerUpload}`);
  }
  const sources = new Map<string, Uint8Array>();
  for (const [index, upload] of uploads.entries()) {
    const bytes = bytesOf(upload);
    if (!bytes) throw new Problem(400, `sources.${index}: the content is not base64`);
    checkFileSize(`sources.${index}`, bytes.length);
    const actual = await sha256(bytes);
    if (actual !== upload.sha256)
      throw new Problem(400, `sources.${index}: the content's hash is ${actual}, not ${upload.sha256}`);
    sources.set(sourceId(upload), bytes);
  }
  return sources;
}

export const pushRoutes: Route[] = [
  route({
    method: "post",
    path: "/v1/repos/{repo}/pushes",
    summary: "Publish a commit, or learn which of its files the server lacks",
    access: "push",
    body: optionGroup({
      ...PushEntries,
      sources: v.optional(v.array(UploadSchema), []),
      receipt: v.optional(v.pipe(v.string(), v.description("From the answer that asked for `sources`"))),
    }),
    response: PushAnswerSchema,
    async handle({ services, repo, body: { sources, receipt, ...push } }) {
      const outcome = await publish(services, repo, push, { attached: await verified(sources), receipt });
      if (outcome.manifest) {
        const location = `/v1/repos/${repo}/pushes/${outcome.manifest.id}`;
        return { status: 201, json: accepted(outcome.manifest), headers: { location } };
      }
      const paths = new Set(outcome.missing.map(({ path }) => path));
      const missing = push.files.flatMap(({ path }, index) => (paths.has(path) ? index : []));
      return { json: { state: "incomplete" as const, missing, receipt: outcome.receipt } };
    },
  }),
  route({
    method: "post",
    path: "/v1/repos/{repo}/sources",
    summary: "Upload files ahead of the push that lists them",
    access: "push",
    body: v.object({ sources: v.array(UploadSchema) }),
    response: v.object({ stored: v.number() }),
    async handle({ services, repo, body }) {
      const sources = await verified(body.sources);
      await storeVerified(services, repo, sources);
      return { json: { stored: sources.size } };
    },
  }),
  route({
    method: "get",
    path: "/v1/repos/{repo}/pushes",
    summary: "List the latest pushes, and those from a webhook or an inbox that failed",
    access: "read",
    response: v.object({ pushes: v.array(PushSummarySchema) }),
    async handle({ services, repo }) {
      const { recent, failures } = await readRepository(services, repo);
      const failed = failures.map((failure) => ({ ...failure, state: "failed" as const }));
      return { json: { pushes: [...failed, ...recent.map(accepted)] } };
    },
  }),
  route({
    method: "get",
    path: "/v1/repos/{repo}/pushes/{id}",
    summary: "Give a push's progress, and its diagnostics once it is linked",
    access: "read",
    response: PushStatusSchema,
    handle: async ({ services, repo, params }) => ({ json: await pushStatus(services, repo, params.id ?? "") }),
  }),
  route({
    method: "delete",
    path: "/v1/repos/{repo}/branches",
    summary: "Delete a branch and keep its commits",
    access: "push",
    query: { branch: BranchName, sequence: v.optional(Sequence) },
    response: v.object({ deleted: v.boolean() }),
    async handle({ services, repo, query: { branch, sequence } }) {
      const repository = await readRepository(services, repo);
      if (!repository.branches.some(({ name }) => name === branch)) {
        const branches = headsOf(repository).map((head) => head.branch);
        throw new HeadwaterError("not-found", unknownName("branch", branch, branches));
      }
      return { json: { deleted: await deleteBranch(services, repo, branch, sequence) } };
    },
  }),
];
