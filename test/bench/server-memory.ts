import assert from "node:assert/strict";
import type { serve } from "../cli/running-server.ts";
import { untilPasses } from "../functions/client.ts";

const REPORT = `process.on("SIGUSR2", () => { 
  gc();
  gc();
  console.log("memory " + JSON.stringify({ ...process.memoryUsage(), ...process.resourceUsage() }));
 })`;

/** Node's flags for a server that `memoryOf` can ask. */
export const REPORTS_MEMORY = ["--expose-gc", "--import", `data:text/javascript,${encodeURIComponent(REPORT)}`];

/** What a running server holds after a garbage collection. */
export async function memoryOf({ child, output }: Awaited<ReturnType<typeof serve>>) {
  output.stdout = "";
  child.kill("SIGUSR2");
  await untilPasses(() => assert.match(output.stdout, /memory .*\n/));
  const { heapUsed, external, rss, maxRSS } = JSON.parse(/memory (.*)/.exec(output.stdout)?.[1] ?? "");
  return {
    heapAndBuffersMb: Math.round((heapUsed + external) / 2 ** 20),
    residentMb: Math.round(rss / 2 ** 20),
    peakResidentMb: Math.round(maxRSS / 1024),
  };
}
