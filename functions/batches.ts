/** A Worker has six connections at a time, and other hosts gain little from many more. */
const STORE_CALLS_AT_ONCE = 12;

export function* batchesOf<Item>(items: readonly Item[], size: number): Iterable<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}

/** Like `Promise.all` over a map, with only a few calls under way at a time. A failure stops the rest. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  call: (item: Item) => Promise<Result>,
  atOnce = STORE_CALLS_AT_ONCE,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const failures: unknown[] = [];
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await call(item);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, () => work().catch((error) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
