import { html, raw } from "hono/html";

const FAVICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M1.5 3.5c5 0 4 4.5 8 4.5h5M1.5 8h8M1.5 12.5c5 0 4-4.5 8-4.5" fill="none" stroke="#1e90c4" stroke-width="2" stroke-linecap="round"/></svg>',
)}`;

/** Nothing is allowed but the given script, the given connections and the icon above. */
export function contentSecurityPolicy(script: string, connections: string): string {
  return `default-src 'none'; script-src ${script}; connect-src ${connections}; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
}

interface PageParts {
  title: string;
  /** For a file, which has no headers to carry it. */
  policy?: string;
  /** Markup, in which the caller has escaped all users' text. */
  body: string;
}

/** The shell of the portal, the iframe page and the offline file. Their scripts draw the rest. */
export function page({ title, policy, body }: PageParts): string {
  return `${html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${policy && html`<meta http-equiv="content-security-policy" content="${policy}">`}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<title>${title}</title>
<link rel="icon" href="${FAVICON}">
</head>
<body>
<noscript>Headwater draws its graphs with JavaScript, which is off or blocked here.</noscript>
${raw(body)}
</body>
</html>`}\n`;
}
