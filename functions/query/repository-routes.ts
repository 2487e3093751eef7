import pMap from "p-map";
import * as v from "valibot";
import { HeadwaterError, unknownName } from "../../lib/model/errors.ts";
import { wholeNumber } from "../../lib/model/whole-number.ts";
import { readableRepositories, shortLivedToken } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";
import { FEW_AT_ONCE } from "../limits.ts";
import { commitsOf, keptManifests } from "../state/history.ts";
import {
  defaultBranchOf,
  headOf,
  headsOf,
  ManifestSchema,
  type Repository,
  readRepository,
} from "../state/repository.ts";

const CommitSchema = v.pick(ManifestSchema, [
  "commit",
  "branch",
  "author",
  "time",
  "message",
  "files",
  "webUrl",
  "folder",
]);
const RepoSchema = v.object({
  name: v.string(),
  defaultBranch: v.optional(v.string()),
  head: v.optional(CommitSchema),
});

function summary(name: string, repository: Repository): v.InferOutput<typeof RepoSchema> {
  const defaultBranch = defaultBranchOf(repository);
  return v.parse(RepoSchema, { name, defaultBranch, head: headOf(repository, defaultBranch) });
}

export const repositoryRoutes: Route[] = [
  route({
    method: "get",
    path: "/v1/repos",
    summary: "List the repositories that the token may read",
    access: "read",
    response: v.object({ repos: v.array(RepoSchema) }),
    async handle({ services, grant }) {
      const names = await readableRepositories(services, grant);
      return {
        json: {
          repos: await pMap(names, async (name) => summary(name, await readRepository(services, name)), FEW_AT_ONCE),
        },
      };
    },
  }),
  route({
    method: "get",
    path: "/v1/repos/{repo}/branches",
    summary: "List a repository's branches, each with its head",
    access: "read",
    response: v.object({ defaultBranch: v.optional(v.string()), branches: v.array(CommitSchema) }),
    async handle({ services, repo }) {
      const repository = await readRepository(services, repo);
      const heads = headsOf(repository).sort((a, b) => b.sequence - a.sequence);
      return { json: { defaultBranch: defaultBranchOf(repository), branches: v.parse(v.array(CommitSchema), heads) } };
    },
  }),
  route({
    method: "get",
    path: "/v1/repos/{repo}/commits",
    summary: "List the kept commits that were pushed to a branch, latest first",
    access: "read",
    query: {
      branch: v.optional(v.string()),
      limit: v.optional(wholeNumber(1, 1000), 100),
      offset: v.optional(wholeNumber(0, 1e9), 0),
    },
    response: v.object({ commits: v.array(CommitSchema), next: v.optional(v.number()) }),
    async handle({ services, repo, query: { branch, limit, offset } }) {
      const repository = await readRepository(services, repo);
      const kept = await keptManifests(services, repo, repository);
      const wanted = branch ?? defaultBranchOf(repository);
      const commits = commitsOf(kept.filter((manifest) => manifest.branch === wanted));
      if (branch !== undefined && commits.length === 0) {
        throw new HeadwaterError(
          "not-found",
          unknownName(
            "branch",
            branch,
            kept.map((manifest) => manifest.branch),
          ),
        );
      }
      const next = offset + limit < commits.length ? offset + limit : undefined;
      return { json: { commits: v.parse(v.array(CommitSchema), commits.slice(offset, offset + limit)), next } };
    },
  }),
  route({
    method: "post",
    path: "/v1/repos/{repo}/tokens",
    summary: "Swap a lasting token for a short-lived one that may only read this repository",
    access: "read",
    query: { seconds: v.optional(wholeNumber(1, 86_400), 900) },
    response: v.object({ token: v.string(), expires: v.string() }),
    handle: async ({ services, grant, repo, query }) => ({
      json: await shortLivedToken(services, grant, repo, query.seconds),
    }),
  }),
];
