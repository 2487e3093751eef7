// What the fuzzers share: the arguments, the loop, the limit on time, and the report.
import { ftruncateSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seeded } from "../functions/random.ts";

/** Of CPU time, so that a busy machine makes no input slow. */
const SLOW_MILLISECONDS = 2000;

const [seconds = 10, seed = 1] = process.argv.slice(2).map(Number);

export const { below, chance, pick } = seeded(seed);

function cpuMilliseconds() {
  const { user, system } = process.cpuUsage();
  return Math.round((user + system) / 1000);
}

/** Faults are of one kind if they differ only in numbers and quoted text. */
function kindOf(error) {
  const [message, ...rest] = String(error?.stack ?? error).split("\n");
  return `${message.replace(/\d+|'[^']*'|"[^"]*"/g, "_")} ${rest.find((line) => /^\s+at /.test(line))}`;
}

/** Checks inputs until the time is up, and keeps the first input of each kind of fault. A check fails by throwing. */
export async function fuzz<Input>(next: () => Input | Promise<Input>, check: (input: Input) => unknown) {
  const folder = mkdtempSync(join(tmpdir(), "headwater-fuzz-"));
  console.log(`If this hangs or runs out of memory, the input is in ${join(folder, "last.json")}`);
  const last = openSync(join(folder, "last.json"), "w");
  const kinds = new Set();
  const counts = { seconds, seed, inputs: 0, faults: 0, slowestMilliseconds: 0 };

  for (const end = Date.now() + seconds * 1000; Date.now() < end; counts.inputs++) {
    const input = await next();
    const json = JSON.stringify(input);
    ftruncateSync(last, writeSync(last, json, 0));
    const start = cpuMilliseconds();
    try {
      await check(input);
      const took = cpuMilliseconds() - start;
      counts.slowestMilliseconds = Math.max(counts.slowestMilliseconds, took);
      if (took > SLOW_MILLISECONDS) throw new Error(`took ${took} ms`);
    } catch (error) {
      counts.faults++;
      const kind = kindOf(error);
      if (kinds.has(kind)) continue;
      kinds.add(kind);
      const file = join(folder, `${counts.inputs}.json`);
      writeFileSync(file, json);
      console.error(`\n${file}: ${json.slice(0, 300)}\n${String(error?.stack ?? error).slice(0, 1000)}`);
    }
  }

  console.log(JSON.stringify({ ...counts, cpuSeconds: Math.round(cpuMilliseconds() / 1000) }));
  if (counts.faults > 0) process.exitCode = 1;
  else rmSync(folder, { recursive: true });
}
