import { Gunzip } from "fflate";

/** Inflates to 16 MB at the very most. */
const SLICE = 16 * 1024;

/**
 * Undoes gzip no faster than the result is read. A Worker's own DecompressionStream takes in all that it is offered,
 * and holds what comes out in memory.
 */
export function inflated(compressed: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = compressed.getReader();
  const output: Uint8Array[] = [];
  const gunzip = new Gunzip((chunk) => chunk.length > 0 && output.push(chunk));
  let input: Uint8Array = new Uint8Array();
  let ended = false;
  return new ReadableStream({
    async pull(controller) {
      while (output.length === 0 && !ended) {
        if (input.length === 0) ({ done: ended, value: input = new Uint8Array() } = await reader.read());
        gunzip.push(input.subarray(0, SLICE), ended);
        input = input.subarray(SLICE);
      }
      for (const chunk of output.splice(0)) controller.enqueue(chunk);
      if (ended) controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}
