import type { FactIndex } from "./fact-index.ts";
import type { Entry } from "./topic.ts";

export interface Answer {
  entries: readonly Entry<unknown>[];
  values: readonly unknown[];
}

export function answerOf(entries: readonly Entry<unknown>[]): Answer {
  if (entries.length === 1) return { entries, values: entries[0]?.values ?? [] };
  const values: unknown[] = [];
  for (const entry of entries) for (const value of entry.values) values.push(value);
  return { entries, values };
}

/** All that is kept for one topic. */
export interface TopicState {
  name: string;
  /** Of its rule, or infinite where it has none. */
  stage: number;
  facts: FactIndex;
  /** By name: the computations that asked. Made on first use, as is the next. */
  askers: FactIndex | undefined;
  /** By key: what its rule's computation asked and declared. */
  logs: FactIndex | undefined;
  /** Decoded answers, in two generations: one that goes unused for a whole generation is let go. */
  answers: Map<string, Answer> | undefined;
  olderAnswers: Map<string, Answer> | undefined;
}

const SCAN_UP_TO = 64;

/** Distinct questions in the order added. Most computations have a dozen, for which a scan beats any map. */
export class Questions {
  /** A topic's name and then a fact's, for each. */
  readonly pairs: string[];
  /** By topic and then name, for the first `positioned` questions. */
  private positions: Map<string, Map<string, number>> | undefined;
  private positioned = 0;

  constructor(pairs: string[] = []) {
    this.pairs = pairs;
  }

  /** Counts from 0, and is -1 for one that is not here. */
  indexOf(topicName: string, name: string): number {
    const { pairs } = this;
    if (pairs.length <= SCAN_UP_TO) {
      for (let position = 0; position < pairs.length; position += 2)
        if (pairs[position] === topicName && pairs[position + 1] === name) return position / 2;
      return -1;
    }
    this.positions ??= new Map();
    for (; 2 * this.positioned < pairs.length; this.positioned++) {
      const own = pairs[2 * this.positioned] as string;
      const names = this.positions.get(own) ?? new Map<string, number>();
      this.positions.set(own, names.set(pairs[2 * this.positioned + 1] as string, this.positioned));
    }
    return this.positions.get(topicName)?.get(name) ?? -1;
  }

  /** Gives its index. */
  add(topicName: string, name: string): number {
    const index = this.indexOf(topicName, name);
    return index >= 0 ? index : this.pairs.push(topicName, name) / 2 - 1;
  }

  forEach(visit: (topicName: string, name: string, index: number) => void): void {
    const { pairs } = this;
    for (let position = 0; position < pairs.length; position += 2)
      visit(pairs[position] as string, pairs[position + 1] as string, position / 2);
  }
}
