const encoder = new TextEncoder();
const PIECE_BYTES = 1 << 17;
const BYTES_PER_UNIT = 3;
let pool = new Uint8Array();

/** Short texts share an allocation, which costs more than encoding one of them does. */
export function bytesOf(text: string): Uint8Array {
  if (text.length * BYTES_PER_UNIT > PIECE_BYTES) return encoder.encode(text);
  if (text.length * BYTES_PER_UNIT > pool.length) pool = new Uint8Array(PIECE_BYTES);
  const { written } = encoder.encodeInto(text, pool);
  const bytes = pool.subarray(0, written);
  pool = pool.subarray(written);
  return bytes;
}

/** Gathers many short runs of bytes into pieces that are worth a write. */
export class ByteWriter {
  private bytes = new Uint8Array(PIECE_BYTES * 1.25);
  private length = 0;

  get isFull(): boolean {
    return this.length >= PIECE_BYTES;
  }

  add(run: Uint8Array): void {
    if (this.length + run.length > this.bytes.length) {
      const larger = new Uint8Array(2 * (this.length + run.length));
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.bytes.set(run, this.length);
    this.length += run.length;
  }

  /** What was added since the last call. It is overwritten by the next `add`. */
  take(): Uint8Array {
    const piece = this.bytes.subarray(0, this.length);
    this.length = 0;
    return piece;
  }
}
