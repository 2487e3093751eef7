const encoder = new TextEncoder();
const PIECE_BYTES = 1 << 17;

export const bytesOf = (text: string): Uint8Array => encoder.encode(text);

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
