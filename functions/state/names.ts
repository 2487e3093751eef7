import * as v from "valibot";
import { isReaderId } from "../../lib/projects/extract.ts";
import { LIMITS } from "../limits.ts";

// Lower case, because a name is a folder in the folder store, and some file systems ignore case.
export const RepoName = v.pipe(
  v.string(),
  v.regex(
    /^[a-z0-9][a-z0-9._-]{0,99}$/,
    "a repository's name has up to 100 lower-case letters, digits, dots, hyphens and underscores, and starts with a letter or digit",
  ),
);

export const BranchName = v.pipe(
  v.string(),
  v.regex(/^[^\s~^:?*[\\]{1,255}$/, "must have 1 to 255 characters, with no space and none of ~^:?*[\\"),
  v.check((name) => !/\p{Cc}/u.test(name), "must have no control characters"),
);

export const CommitId = v.pipe(
  v.string(),
  v.regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "must have up to 64 letters, digits, dots, hyphens and underscores"),
);

export const Sha256 = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/, "must be a SHA-256 in lower-case hex"));

export const ReaderId = v.pipe(
  v.string(),
  v.check(isReaderId, (issue) => `unknown reader ${issue.received.slice(0, 80)}; is the server older than the client?`),
);

export const FilePath = v.pipe(
  v.string(),
  v.maxLength(LIMITS.pathLength, `a path may have at most ${LIMITS.pathLength} characters`),
  v.check(
    (path) => !/(^|[/\\])\.{0,2}([/\\]|$)|\p{Cc}/u.test(path),
    (issue) => `${JSON.stringify(issue.input)} must be a relative path with no "..", "." or empty part`,
  ),
);

/** It ends up in links, so it is only ever a web address. */
export const WebUrl = v.pipe(
  v.string(),
  v.maxLength(500),
  v.regex(/^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/, "must be an http or https address with no credentials or query"),
);
