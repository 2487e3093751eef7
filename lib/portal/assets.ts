import { HeadwaterError } from "../model/errors.ts";

export type ScriptName = "embed" | "frame" | "portal" | "offline";

/** A bundled script. They are loaded on first use, so a function that serves no page never parses them. */
export async function portalScript(name: ScriptName): Promise<string> {
  try {
    return (await import("./assets.generated.ts"))[name];
  } catch {
    throw new HeadwaterError("not-found", "the portal has not been built; run `npm run build`");
  }
}
