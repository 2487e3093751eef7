import { joined, utf8 } from "../bytes.ts";
import { inflated } from "../inflate.ts";

// A pack is gzipped lines of `<source id> <encoded record>`. It is many times larger as text, so it is only streamed.

const FLUSH_AT = 64 * 1024;

/** Resolves to false where damage stopped it. Other damage shows in the checksums of the records. */
export async function readPack(
  pack: Uint8Array,
  visit: (source: string, record: string) => void | Promise<void>,
): Promise<boolean> {
  const whole = new ReadableStream<Uint8Array>({
    start(controller) {
      controller.enqueue(pack);
      controller.close();
    },
  });
  const reader = inflated(whole).getReader();
  const decoder = new TextDecoder();
  let unfinished: Uint8Array[] = [];
  for (;;) {
    const read = await reader.read().catch(() => undefined);
    if (!read || read.done) return read !== undefined;
    const chunk = read.value;
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      const rest = chunk.subarray(start, end);
      const line = decoder.decode(unfinished.length > 0 ? joined([...unfinished, rest]) : rest);
      const space = line.indexOf(" ");
      unfinished = [];
      start = end + 1;
      await visit(line.slice(0, space), line.slice(space + 1));
    }
    unfinished.push(chunk.subarray(start));
  }
}

interface PackWriter {
  add(source: string, record: string): Promise<void>;
  finish(): Promise<Uint8Array>;
}

export function packWriter(): PackWriter {
  const { readable, writable } = new CompressionStream("gzip");
  const writer = writable.getWriter();
  const compressed = new Response(readable).arrayBuffer();
  let lines = "";
  const flush = async (): Promise<void> => {
    const bytes = utf8(lines);
    lines = "";
    if (bytes.length > 0) await writer.write(bytes);
  };
  return {
    async add(source, record) {
      lines += `${source} ${record}\n`;
      if (lines.length >= FLUSH_AT) await flush();
    },
    async finish() {
      await flush();
      await writer.close();
      return new Uint8Array(await compressed);
    },
  };
}
