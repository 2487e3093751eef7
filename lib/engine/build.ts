import { at } from "../model/collections.ts";
import type { Blobs } from "./blobs.ts";
import { Facts, type StoredFacts } from "./facts.ts";
import { type Finished, Journal } from "./journal.ts";
import type { Answer, TopicState } from "./questions.ts";
import { Queue, UNRANKED } from "./queue.ts";
import type { PageRef } from "./read-pages.ts";
import { Run } from "./run.ts";
import type { CollectiveRule, Entry, Input, KeyedRule, Pass, Rule, Topic } from "./topic.ts";

/** All of a build's state. Any is a place to go on from. */
export interface Root extends StoredFacts {
  queues: Record<string, PageRef>;
}

export const isFinished = ({ queues, backlogs }: Root): boolean => Object.keys({ ...queues, ...backlogs }).length === 0;

/** Every tree of a root, with the name of its index or, for a queue, none. */
export function treesOf({ indexes, queues, backlogs = {} }: Root): [index: string, PageRef][] {
  const under = (index: string, trees: PageRef[]): [string, PageRef][] => trees.map((tree) => [index, tree]);
  const batches = Object.entries(backlogs).flatMap(([index, backlog]) => under(index, backlog.batches));
  return [...Object.entries(indexes), ...batches, ...under("", Object.values(queues))];
}

export interface BuildOptions<Context> {
  /** Without them the build lives in memory, and cannot be saved. */
  blobs?: Blobs;
  root?: Root;
  ruleOf(topicName: string): Rule<Context> | Promise<Rule<Context>>;
  context: Context;
  /** Later rules are never queued, so its root suits only builds with the same last stage. */
  lastStage: number;
  /** How many computations run together. Their reads are batched, which pays where the store is far away. */
  waveSize: number;
  /** About the most memory that unwritten facts and waiting keys may take. */
  memoryBytes: number;
}

interface Turn {
  rule: TopicState;
  queue: Queue;
}

const KEYS_AT_ONCE = 1000;
const KEYS_PER_MEMORY_CHECK = 32;

/** Runs rules until every fact agrees with what it was made from. It stops wherever a fact comes out as it was. */
export class Build<Context> implements Pass {
  readonly facts: Facts;
  /** How many computations each rule has run. */
  readonly runs = new Map<string, number>();
  private readonly options: BuildOptions<Context>;
  private readonly journal: Journal;
  private readonly queues = new Map<string, Queue>();
  /** The same, in the order in which their rules run. */
  private readonly turns: Turn[] = [];
  private lastAlone: Promise<void> = Promise.resolve();
  private sinceMemoryCheck = 0;

  constructor(options: BuildOptions<Context>) {
    this.options = options;
    this.facts = new Facts(options.blobs, options.root);
    this.journal = new Journal(this.facts, ({ name, stage }, key) => {
      if (stage <= options.lastStage) this.queue(name).add(key);
    });
    for (const name in options.root?.queues) this.queue(name);
  }

  get context(): Context {
    return this.options.context;
  }

  /** For each rule that has any, about how many computations wait. */
  waiting(): Map<string, number> {
    return new Map([...this.queues].flatMap(([name, queue]) => (queue.isEmpty ? [] : [[name, queue.size]])));
  }

  /** Runs waves up to the end of `stage`, and says whether it got there. `mustPause` is asked between them. */
  async advance(stage = this.options.lastStage, mustPause?: () => boolean | Promise<boolean>): Promise<boolean> {
    for (let isFirst = true; ; isFirst = false) {
      const turn = this.nextTurn(stage);
      const unmerged = this.facts.unmerged(!turn && stage === this.options.lastStage);
      if (!turn && !unmerged) break;
      if (!isFirst && mustPause && (await mustPause())) return false;
      if (unmerged) await unmerged.mergeSome();
      if (unmerged || !turn) continue;
      const loading = this.options.ruleOf(turn.rule.name);
      const rule = loading instanceof Promise ? await loading : loading;
      const work = await ("runTogether" in rule ? this.runTogether(rule, turn.queue) : this.runWave(rule, turn));
      const settling = this.settle(work);
      if (settling) await settling;
    }
    return true;
  }

  isBlank(topic: Topic<unknown>): boolean {
    return this.facts.index(topic.name).isBlank;
  }

  async read<Value>(topic: Topic<Value>, names: readonly string[]): Promise<(readonly Entry<Value>[])[]> {
    const state = this.facts.topic(topic.name);
    const answers = names.map((name) => this.facts.peek(state, name) ?? this.facts.answer(state, name));
    const settled = answers.some((answer) => answer instanceof Promise)
      ? await Promise.all(answers)
      : (answers as Answer[]);
    return settled.map(({ entries }) => entries as readonly Entry<Value>[]);
  }

  async set<Value>(topic: Topic<Value>, inputs: readonly Input<Value>[]): Promise<void> {
    const state = this.facts.topic(topic.name);
    const index = state.facts;
    const wasBlank = index.isBlank;
    const isNew = ({ fresh }: Input<Value>): boolean => wasBlank || fresh === true;
    for (let start = 0; start < inputs.length; start += KEYS_AT_ONCE) {
      const batch = inputs.slice(start, start + KEYS_AT_ONCE);
      const old = batch.every(isNew)
        ? []
        : await Promise.all(batch.map((input) => !isNew(input) && index.readMember(input.name, input.owner ?? "")));
      batch.forEach(({ name, owner = "", value }, position) => {
        const values = value === undefined ? undefined : [value];
        this.journal.write(state, name, owner, values, old[position] || undefined);
      });
      const settling = this.settle(batch.length);
      if (settling) await settling;
    }
  }

  /** Writes all that has changed. The root is good only once this has resolved. */
  async save(): Promise<Root> {
    const isPaused = this.nextTurn(this.options.lastStage) !== undefined;
    const root: Root = { ...(await this.facts.save(isPaused)), queues: {} };
    for (const [name, queue] of this.queues) {
      await queue.spill();
      if (queue.root) root.queues[name] = queue.root;
    }
    await this.options.blobs?.flush();
    return root;
  }

  private nextTurn(stage: number): Turn | undefined {
    for (let index = 0; index < this.turns.length; index++) {
      const turn = this.turns[index] as Turn;
      if (!turn.queue.isEmpty) return turn.rule.stage <= stage ? turn : undefined;
    }
    return undefined;
  }

  private queue(topicName: string): Queue {
    let queue = this.queues.get(topicName);
    if (!queue) {
      queue = new Queue(this.options.blobs, this.options.root?.queues[topicName]);
      this.queues.set(topicName, queue);
      const before = this.turns.findLastIndex(({ rule }) => rule.name < topicName);
      this.turns.splice(before + 1, 0, { rule: this.facts.topic(topicName), queue });
    }
    return queue;
  }

  private async runTogether(rule: CollectiveRule, queue: Queue): Promise<number> {
    const keys = new Set<string>();
    while (!queue.isEmpty) for (const key of (await queue.take(KEYS_AT_ONCE)).keys) keys.add(key);
    await rule.runTogether([...keys], this);
    return 0;
  }

  /** Gives the number of keys that it took. */
  private async runWave(rule: KeyedRule<Context>, { rule: state, queue }: Turn): Promise<number> {
    const taking = queue.take(this.options.waveSize, rule.ranks && KEYS_AT_ONCE);
    const { keys, rank } = taking instanceof Promise ? await taking : taking;
    if (rule.ranks && rank === UNRANKED) {
      const ranks = await this.read(rule.ranks, keys);
      for (const [position, key] of keys.entries()) queue.add(key, 1 + (at(ranks, position)[0]?.values[0] ?? 0));
      return keys.length;
    }
    this.runs.set(state.name, (this.runs.get(state.name) ?? 0) + keys.length);
    // All run before any is committed, so none sees an answer change under it.
    const wave =
      keys.length === 1
        ? [await this.compute(keys[0] as string, rule, state)]
        : await Promise.all(keys.map((key) => this.compute(key, rule, state)));
    this.journal.commit(state, wave);
    return keys.length;
  }

  private async compute(key: string, rule: KeyedRule<Context>, state: TopicState): Promise<Finished> {
    const reading = this.journal.lastRun(state, key);
    const last = reading && (await reading);
    let turn: Promise<void> | undefined;
    let endTurn: (() => void) | undefined;
    const alone = (): Promise<void> => {
      if (turn) return turn;
      turn = this.lastAlone;
      this.lastAlone = new Promise((resolve) => {
        endTurn = resolve;
      });
      return turn;
    };
    const run = new Run(this.facts, { rule: state.name, key, declaredBefore: last?.declared, alone });
    try {
      const running = run.untilAnswered(() =>
        run.entries(rule.topic, key).length > 0 ? rule.run(key, run, this.options.context) : undefined,
      );
      if (running) await running;
    } finally {
      endTurn?.();
    }
    run.end();
    return { key, run, last };
  }

  /** Queues what the latest changes made stale, and keeps within the memory allowed. */
  private settle(work: number): Promise<unknown> | undefined {
    const waking = this.journal.wakeAskers();
    this.sinceMemoryCheck += work;
    return !this.options.blobs || this.sinceMemoryCheck < KEYS_PER_MEMORY_CHECK ? waking : this.trim(waking);
  }

  private async trim(waking: Promise<unknown> | undefined): Promise<void> {
    const { memoryBytes } = this.options;
    await waking;
    this.sinceMemoryCheck = 0;
    await this.facts.trim(memoryBytes);
    for (const queue of this.queues.values()) if (queue.bytes > memoryBytes / 8) await queue.spill();
  }
}
