/** Splits items, in order, into batches that weigh at most `most`. An item heavier than that goes alone. */
export function batches<Item>(items: Iterable<Item>, most: number, weigh: (item: Item) => number = () => 1): Item[][] {
  const all: Item[][] = [];
  let batch: Item[] = [];
  let total = 0;
  for (const item of items) {
    const weight = weigh(item);
    if (batch.length > 0 && total + weight > most) {
      all.push(batch);
      batch = [];
      total = 0;
    }
    batch.push(item);
    total += weight;
  }
  return batch.length > 0 ? [...all, batch] : all;
}
