import { batches } from "../model/batches.ts";
import type { StoredBacklog } from "./backlog.ts";
import type { Blobs } from "./blobs.ts";
import { FactIndex, type Member } from "./fact-index.ts";
import { valueOfLine } from "./lines.ts";
import { type Answer, answerOf, type TopicState } from "./questions.ts";
import { leavesOf, type PageRef } from "./read-pages.ts";
import { type Entry, stageOf, type Topic } from "./topic.ts";
import { Values } from "./values.ts";

const NO_ANSWER = answerOf([]);
/** Of the JSON behind one generation of answers. Parsed, it takes several times as much. */
const ANSWER_BYTES = 600_000;
const BYTES_PER_ENTRY = 50;
const LARGE_FLUSH_BYTES = 50_000;
const PAGES_AT_ONCE = 128;
/** What the names of a topic's other two indexes start with. */
const [ASKERS, LOGS] = ["?", "!"];

/** By the name of each index. */
export interface StoredFacts {
  indexes: Record<string, PageRef>;
  backlogs?: Record<string, StoredBacklog>;
}

/** The indexes of one graph, by name. Without blobs they live only in memory, and hold values as they are. */
export class Facts {
  readonly blobs: Blobs | undefined;
  readonly values: Values;
  private readonly stored: StoredFacts;
  /** Those that have pages. */
  private readonly indexes = new Map<string, FactIndex>();
  private readonly topics = new Map<string, TopicState>();
  private answerBytes = 0;

  constructor(blobs: Blobs | undefined, stored: StoredFacts = { indexes: {} }) {
    this.blobs = blobs;
    this.values = new Values(blobs);
    this.stored = stored;
    for (const name in stored.backlogs) this.opened("", name);
  }

  index(topicName: string): FactIndex {
    return this.topic(topicName).facts;
  }

  topic(name: string): TopicState {
    let topic = this.topics.get(name);
    if (!topic) {
      const stage = stageOf(name) ?? Number.POSITIVE_INFINITY;
      topic = {
        name,
        stage,
        facts: this.opened("", name),
        askers: undefined,
        logs: undefined,
        answers: undefined,
        olderAnswers: undefined,
      };
      this.topics.set(name, topic);
    }
    return topic;
  }

  askersOf(topic: TopicState): FactIndex {
    topic.askers ??= this.opened(ASKERS, topic.name);
    return topic.askers;
  }

  hasAskers(topic: TopicState): boolean {
    return (topic.askers !== undefined || this.blobs !== undefined) && !this.askersOf(topic).isBlank;
  }

  logsOf(rule: TopicState): FactIndex {
    rule.logs ??= this.opened(LOGS, rule.name);
    return rule.logs;
  }

  encode(value: unknown): unknown {
    return this.blobs ? JSON.stringify(value) : value;
  }

  decode<Value>(stored: unknown): Value {
    return this.blobs ? JSON.parse(stored as string) : (stored as Value);
  }

  isSame(stored: unknown, other: unknown): boolean {
    if (this.blobs || stored === undefined || other === undefined) return stored === other;
    return JSON.stringify(stored) === JSON.stringify(other);
  }

  /** `stored` is the encoded list of the owner's values, or undefined to take them back. */
  write(topic: TopicState, name: string, owner: string, stored: unknown): void {
    topic.facts.set(name, owner, stored);
    topic.answers?.delete(name);
    topic.olderAnswers?.delete(name);
  }

  /** Nothing if the answer needs a page that is not in memory. */
  peek(topic: TopicState, name: string): Answer | undefined {
    if (topic.facts.isBlank) return NO_ANSWER;
    const known = topic.answers?.get(name);
    if (known) return known;
    const older = topic.olderAnswers?.get(name);
    if (older) return this.remember(topic, name, older, BYTES_PER_ENTRY * older.entries.length);
    const members = topic.facts.peek(name);
    return members && this.decoded(topic, name, members);
  }

  async answer(topic: TopicState, name: string): Promise<Answer> {
    return this.peek(topic, name) ?? this.decoded(topic, name, await topic.facts.read(name));
  }

  async all<Value>(topic: Topic<Value>, name: string): Promise<readonly Value[]> {
    return (await this.answer(this.topic(topic.name), name)).values as readonly Value[];
  }

  /** A topic's facts in order, in batches and in bounded memory. With `name`, only that name's. */
  async *scan<Value>(topic: Topic<Value>, name?: string): AsyncGenerator<(Entry<Value> & { name: string })[]> {
    for await (const batch of this.index(topic.name).scan(name))
      yield batch.map(([own, owner, stored]) => ({ name: own, owner, values: this.decode<Value[]>(stored) }));
  }

  /** The ids of the pages that hold a topic's facts, in order. */
  async pagesOf(topic: Topic<unknown>): Promise<string[]> {
    return leavesOf(this.paged(), await this.index(topic.name).wholeRoot());
  }

  /** All the values on each of some of those pages. */
  async *valuesOfPages<Value>(_topic: Topic<Value>, ids: readonly string[]): AsyncGenerator<Value[]> {
    for (const batch of batches(ids, PAGES_AT_ONCE)) {
      for (const { lines } of await Promise.all(batch.map((id) => this.paged().page(id, false))))
        yield lines.flatMap((line) => this.decode<Value[]>(valueOfLine(line)));
    }
  }

  /** Visits all of a topic's facts in order. It waits only where there are pages to read. */
  forEach<Value>(
    topic: Topic<Value>,
    visit: (name: string, values: Value[], owner: string) => void,
  ): Promise<void> | void {
    return this.index(topic.name).forEach((name, owner, stored) => void visit(name, this.decode(stored), owner));
  }

  /** Writes the indexes that have the most changes, until the rest take at most this much memory. */
  async trim(bytes: number): Promise<void> {
    let total = 0;
    for (const index of this.indexes.values()) total += index.bytes;
    if (total <= bytes) return;
    for (const index of [...this.indexes.values()].sort((a, b) => b.bytes - a.bytes)) {
      if (total <= bytes / 2) return;
      total -= index.bytes;
      await index.flush(true);
    }
  }

  /** An index whose backlog is in the way, or with `any` one that has a backlog at all. */
  unmerged(any: boolean): FactIndex | undefined {
    if (this.blobs)
      for (const index of this.indexes.values()) if (any ? index.backlog : index.wantsMerging) return index;
    return undefined;
  }

  /** Writes all changes. Where more are to come, some may be left in backlogs. */
  async save(isPaused: boolean): Promise<StoredFacts> {
    // Large ones go alone, and the rest together, which makes few round trips to the store.
    for (const index of this.indexes.values()) if (index.bytes > LARGE_FLUSH_BYTES) await index.flush(isPaused);
    await Promise.all([...this.indexes.values()].map((index) => index.flush(isPaused)));
    const saved: StoredFacts = { indexes: {} };
    for (const name of [...new Set([...Object.keys(this.stored.indexes), ...this.indexes.keys()])].sort()) {
      const index = this.indexes.get(name);
      const root = index ? index.root : this.stored.indexes[name];
      if (root) saved.indexes[name] = root;
      if (index?.backlog) saved.backlogs = { ...saved.backlogs, [name]: { ...index.backlog.stored } };
    }
    return saved;
  }

  private paged(): Blobs {
    if (!this.blobs) throw new TypeError("facts that live in memory have no pages");
    return this.blobs;
  }

  private opened(prefix: string, topicName: string): FactIndex {
    if (!this.blobs) return new FactIndex(undefined);
    const name = prefix + topicName;
    const index =
      this.indexes.get(name) ?? new FactIndex(this.blobs, this.stored.indexes[name], this.stored.backlogs?.[name]);
    this.indexes.set(name, index);
    return index;
  }

  private decoded(topic: TopicState, name: string, members: readonly Member[]): Answer {
    if (members.length === 0) return NO_ANSWER;
    let bytes = 0;
    const entries: Entry<unknown>[] = [];
    for (let index = 0; index < members.length; index++) {
      const { 0: owner, 1: stored } = members[index] as Member;
      if (typeof stored === "string") bytes += stored.length + BYTES_PER_ENTRY;
      entries.push({ owner, values: this.decode<unknown[]>(stored) });
    }
    return this.remember(topic, name, answerOf(entries), bytes);
  }

  private remember(topic: TopicState, name: string, answer: Answer, bytes: number): Answer {
    // One that every computation asks for must outlast a generation however large it is.
    this.answerBytes += Math.min(bytes, ANSWER_BYTES / 8);
    if (this.answerBytes > ANSWER_BYTES) {
      this.answerBytes = 0;
      for (const each of this.topics.values()) [each.olderAnswers, each.answers] = [each.answers, undefined];
    }
    topic.answers ??= new Map();
    topic.answers.set(name, answer);
    return answer;
  }
}
