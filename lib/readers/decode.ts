/** A file's text however it was saved: UTF-8 or UTF-16 with or without a BOM, or else Windows-1252. Lines end in LF. */
export function decodeText(content: Uint8Array | string): string {
  const decoded = typeof content === "string" ? content : decodeBytes(content);
  const text = decoded.startsWith("\uFEFF") ? decoded.slice(1) : decoded;
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

function decodeBytes(bytes: Uint8Array): string {
  const order = utf16Order(bytes);
  if (order)
    return fromCodes(
      bytes.length >> 1,
      (index) => (bytes[2 * index + order.low] ?? 0) | ((bytes[2 * index + order.high] ?? 0) << 8),
    );
  try {
    return utf8.decode(bytes);
  } catch {
    return fromCodes(bytes.length, (index) => windows1252(bytes[index] ?? 0));
  }
}

function utf16Order(bytes: Uint8Array): { low: number; high: number } | undefined {
  const [a, b, c, d] = bytes;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return { low: 0, high: 1 };
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return { low: 1, high: 0 };
  return undefined;
}

// Hosts differ in which encodings TextDecoder has, and Node 20 reads this one as ISO 8859-1.
const FROM_0X80 = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ";
const windows1252 = (byte: number): number => (byte >= 0x80 && byte < 0xa0 ? FROM_0X80.charCodeAt(byte - 0x80) : byte);

function fromCodes(length: number, codeAt: (index: number) => number): string {
  const parts: string[] = [];
  for (let start = 0; start < length; start += 4096) {
    parts.push(
      String.fromCharCode(
        ...Array.from({ length: Math.min(4096, length - start) }, (_, offset) => codeAt(start + offset)),
      ),
    );
  }
  return parts.join("");
}
