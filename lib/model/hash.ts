/** Hashes that tell whether something changed. They fit V8's small integers, and are no defence against forgery. */

export function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1) + 0x7f4a7c15;
  return (mixed ^ (mixed >>> 15)) >> 1;
}

export function hashText(text: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >> 1;
}

/** Combines hashes whose order does not matter. */
export function addHashes(a: number, b: number): number {
  return ((a + b) << 1) >> 1;
}
