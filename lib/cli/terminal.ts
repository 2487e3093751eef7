import { once } from "node:events";
import type { Diagnostic } from "../model/diagnostic.ts";
import { oneLine } from "../render/escape.ts";

/** A result, on standard output. */
export function print(text: string): void {
  process.stdout.write(text);
  if (text !== "" && !text.endsWith("\n")) process.stdout.write("\n");
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const ITEMS_PER_WRITE = 1000;

/** A document of lists, in pieces, since all of a large project's edges do not fit one string. */
export async function printJson(document: object): Promise<void> {
  const write = async (text: string): Promise<void> => {
    if (!process.stdout.write(text)) await once(process.stdout, "drain");
  };
  let before = "{";
  for (const [key, value] of Object.entries(document)) {
    await write(`${before}${JSON.stringify(key)}:${Array.isArray(value) ? "[" : JSON.stringify(value)}`);
    before = Array.isArray(value) ? "]," : ",";
    for (let start = 0; Array.isArray(value) && start < value.length; start += ITEMS_PER_WRITE) {
      await write(`${start > 0 ? "," : ""}${JSON.stringify(value.slice(start, start + ITEMS_PER_WRITE)).slice(1, -1)}`);
    }
  }
  await write(`${before.slice(0, -1)}}\n`);
}

/** Diagnostics, on standard error. An error among them is a finding. */
export function report(diagnostics: readonly Diagnostic[]): void {
  const lines = diagnostics.map(({ file, line, column, severity, code, message }) =>
    oneLine(`${file}:${line}${column === undefined ? "" : `:${column}`}: ${severity} ${code}: ${message}`),
  );
  if (lines.length > 0) process.stderr.write(`${lines.join("\n")}\n`);
  if (diagnostics.some(({ severity }) => severity === "error")) process.exitCode = 1;
}

interface Progress {
  update(done: number, total: number): void;
  end(): void;
}

const QUIET_MS = 300;
const REDRAW_MS = 100;

/** A line that counts up, shown only on a terminal and only once the work has proved long. */
export function progress(label: string): Progress {
  let nextDraw = performance.now() + QUIET_MS;
  let drawn = false;
  return {
    update(done, total) {
      if (!process.stderr.isTTY || performance.now() < nextDraw) return;
      nextDraw = performance.now() + REDRAW_MS;
      drawn = true;
      process.stderr.write(`\r\x1b[K${label} ${done}/${total}`);
    },
    end() {
      if (drawn) process.stderr.write("\r\x1b[K");
    },
  };
}
