import { fail } from "./python/errors.ts";
import { equals, HostObject, type Value } from "./python/values.ts";

/** The `loop` variable. */
export class LoopState extends HostObject {
  readonly type = "LoopContext";
  index = 0;
  readonly #items: Value[];
  readonly #depth: number;
  readonly #recurse: ((items: Value) => Value) | undefined;
  #lastSeen: Value = null;

  constructor(items: Value[], depth: number, recurse?: (items: Value) => Value) {
    super();
    this.#items = items;
    this.#depth = depth;
    this.#recurse = recurse;
  }

  override get(name: string): Value | undefined {
    const { index } = this;
    const { length } = this.#items;
    switch (name) {
      case "index":
        return index + 1;
      case "index0":
        return index;
      case "revindex":
        return length - index;
      case "revindex0":
        return length - index - 1;
      case "first":
        return index === 0;
      case "last":
        return index === length - 1;
      case "length":
        return length;
      case "depth":
        return this.#depth + 1;
      case "depth0":
        return this.#depth;
      case "previtem":
        return this.#items[index - 1];
      case "nextitem":
        return this.#items[index + 1];
      case "cycle":
        return (choices) => choices[index % choices.length] ?? null;
      case "changed":
        return (values) => {
          const changed = !equals(this.#lastSeen, values);
          this.#lastSeen = values;
          return changed;
        };
      default:
        return undefined;
    }
  }

  override call([items = null]: Value[]): Value {
    return this.#recurse ? this.#recurse(items) : fail("only a loop marked 'recursive' can be called");
  }
}
