/** A line's page on GitHub, GitLab, Bitbucket, Gitea or Azure DevOps. Anything but an http(s) URL gives no link. */
export function forgeLink(repositoryUrl: string, commit: string, file: string, line: number): string | undefined {
  if (!URL.canParse(repositoryUrl)) return undefined;
  const { protocol, origin, hostname, pathname } = new URL(repositoryUrl);
  if (protocol !== "https:" && protocol !== "http:") return undefined;
  const base = origin + pathname.replace(/(\.git)?\/*$/, "");
  const path = file.split("/").map(encodeURIComponent).join("/");
  const revision = encodeURIComponent(commit);
  if (pathname.includes("/_git/"))
    return `${base}?path=/${path}&version=GC${revision}&line=${line}&lineEnd=${line + 1}`;
  if (hostname === "bitbucket.org") return `${base}/src/${revision}/${path}#lines-${line}`;
  if (/codeberg|gitea|forgejo/.test(hostname)) return `${base}/src/commit/${revision}/${path}#L${line}`;
  return `${base}${hostname.includes("gitlab") ? "/-" : ""}/blob/${revision}/${path}#L${line}`;
}
