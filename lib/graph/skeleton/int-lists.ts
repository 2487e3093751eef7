/** A list of integers that grows, outside the JavaScript heap. */
export class IntList {
  length: number;
  private items: Int32Array;

  constructor(first?: Int32Array) {
    this.length = first?.length ?? 0;
    this.items = first?.length ? first : new Int32Array(16);
  }

  push(value: number): void {
    if (this.length === this.items.length) this.reserve(this.length);
    this.items[this.length++] = value;
  }

  /** Past the end, it lengthens the list with zeros. */
  set(index: number, value: number): void {
    if (index >= this.items.length) this.reserve(index);
    if (index >= this.length) this.length = index + 1;
    this.items[index] = value;
  }

  getOrZero(index: number): number {
    return index >= 0 && index < this.length ? (this.items[index] as number) : 0;
  }

  get(index: number): number {
    return this.items[index] as number;
  }

  finish(): Int32Array {
    return this.items.subarray(0, this.length);
  }

  private reserve(index: number): void {
    const larger = new Int32Array(index * 2);
    larger.set(this.items);
    this.items = larger;
  }
}

/** Many lists in two arrays: list `n` is the items from `starts[n]` up to `starts[n + 1]`. */
export interface IntLists {
  starts: Int32Array;
  items: Int32Array;
}

export const listAt = ({ starts, items }: IntLists, index: number): Int32Array =>
  items.subarray(starts[index], starts[index + 1]);

export const lengthAt = ({ starts }: IntLists, index: number): number =>
  (starts[index + 1] as number) - (starts[index] as number);

/** Takes the items of one list after another. */
export class IntListsBuilder {
  readonly items = new IntList();
  private readonly starts = new IntList();

  startList(): void {
    this.starts.push(this.items.length);
  }

  finish(): IntLists {
    this.startList();
    return { starts: this.starts.finish(), items: this.items.finish() };
  }
}

/** For each key below `count`, the positions in `keys` that hold it, in order. Negative keys are left out. */
export function positionsByKey(keys: Int32Array, count: number): IntLists {
  const starts = new Int32Array(count + 1);
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as number;
    if (key >= 0) (starts[key] as number)++;
  }
  for (let key = 1; key <= count; key++) (starts[key] as number) += starts[key - 1] as number;
  const items = new Int32Array(starts[count] as number);
  for (let index = keys.length - 1; index >= 0; index--) {
    const key = keys[index] as number;
    if (key >= 0) items[--(starts[key] as number)] = index;
  }
  return { starts, items };
}

/** `values[position]` for each of the positions. */
export function picked(values: Int32Array, positions: Int32Array): Int32Array {
  const result = new Int32Array(positions.length);
  for (let index = 0; index < positions.length; index++) result[index] = values[positions[index] as number] as number;
  return result;
}

/** For each item, the index of the list that holds it. */
export function ownersOf({ starts, items }: IntLists): Int32Array {
  const owners = new Int32Array(items.length);
  for (let list = 0, index = 0; index < items.length; index++) {
    while (index >= (starts[list + 1] as number)) list++;
    owners[index] = list;
  }
  return owners;
}

/** The integers below `count` that pass. */
export function indexesWhere(count: number, passes: (index: number) => boolean): Int32Array {
  const found = new IntList();
  for (let index = 0; index < count; index++) if (passes(index)) found.push(index);
  return found.finish();
}
