# Copy into .gitlab-ci.yml in the repository that holds your data code, and set these CI/CD variables:
#   HEADWATER_PACKAGE        the git URL or tarball URL to install Headwater from
#   HEADWATER_SERVER         the URL of your deployment
#   HEADWATER_REPO           this repository's name there
#   HEADWATER_TOKEN          (masked) a token that may push to it
#   HEADWATER_COMMENT_TOKEN  (masked) a project access token with the `api` scope, since a job's own cannot comment
.headwater:
  image: node:22
  resource_group: headwater-$CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG
  before_script:
    - npm install --prefix /tmp/headwater "${HEADWATER_PACKAGE:?set it to a git URL or a tarball}"
    - export PATH="/tmp/headwater/node_modules/.bin:$PATH"

headwater-push:
  extends: .headwater
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH
  script:
    - headwater push --server "$HEADWATER_SERVER" --repo "$HEADWATER_REPO"

headwater-impact:
  extends: .headwater
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - |
      # A merged-results pipeline has the target's changes in it, so there the target is the base.
      base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      status=0
      report=$(mktemp)
      headwater impact --base "$base" --format markdown > "$report" || status=$?
      if [ "$status" -gt 1 ]; then exit "$status"; fi
      cat "$report"
      REPORT="$report" node --input-type=module <<'SCRIPT'
      import { readFileSync } from "node:fs";
      const { env } = process;
      // A fork's pipeline has no token. Its report is in the job's log.
      if (!env.HEADWATER_COMMENT_TOKEN) process.exit(0);
      async function api(method, path, body) {
        const headers = { "private-token": env.HEADWATER_COMMENT_TOKEN, "content-type": "application/json" };
        const response = await fetch(env.CI_API_V4_URL + path, { method, headers, body: JSON.stringify(body) });
        if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}`);
        return response.json();
      }
      const notes = `/projects/${env.CI_MERGE_REQUEST_PROJECT_ID}/merge_requests/${env.CI_MERGE_REQUEST_IID}/notes`;
      const me = await api("GET", "/user");
      let ours;
      for (let page = 1; !ours; page++) {
        const found = await api("GET", `${notes}?per_page=100&page=${page}`);
        if (found.length === 0) break;
        ours = found.find((note) => note.author.id === me.id && note.body.startsWith("<!-- headwater-impact -->"));
      }
      // GitLab would run a line that starts with a slash as a quick action.
      const body = readFileSync(env.REPORT, "utf8").replace(/^\//gm, "\\/").slice(0, 900_000);
      await (ours ? api("PUT", `${notes}/${ours.id}`, { body }) : api("POST", notes, { body }));
      SCRIPT
      exit "$status"
