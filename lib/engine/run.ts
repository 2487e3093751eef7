import type { Facts } from "./facts.ts";
import { computationId } from "./journal.ts";
import { type Answer, answerOf, Questions, type TopicState } from "./questions.ts";
import type { Computation, Entry, Topic } from "./topic.ts";
import type { Values } from "./values.ts";

/** Which computation a run is. */
interface Origin {
  rule: string;
  key: string;
  declaredBefore: Pick<Questions, "indexOf"> | undefined;
  alone(): Promise<void>;
}

/** One object, since making an error costs a stack trace. */
const NOT_YET = new Error("an answer is still being read");

const DONE = Promise.resolve();

const answerKey = (topic: Topic<unknown>, name: string): string => `${topic.name}\t${name}`;

/** Gathers what one run of a rule asks and declares. Nothing is changed until the build commits it. */
export class Run implements Computation {
  readonly id: string;
  readonly asked = new Questions();
  readonly alone: () => Promise<void>;
  private readonly facts: Facts;
  private readonly origin: Origin | undefined;
  /** A topic's name, a fact's name and a value for each. */
  private readonly declared: unknown[] = [];
  private ready: Map<string, unknown> | undefined;
  private waitingFor: Promise<void>[] = [];
  /** An error of a store, which must end the build even if the rule catches it. */
  private failure: { error: unknown } | undefined;

  /** With no origin it is no computation, and only asks. */
  constructor(facts: Facts, origin?: Origin) {
    this.facts = facts;
    this.origin = origin;
    this.id = origin ? computationId(origin.rule, origin.key) : "";
    this.alone = origin?.alone ?? (async () => {});
  }

  get values(): Values {
    return this.facts.values;
  }

  get isWaiting(): boolean {
    return this.waitingFor.length > 0 || this.failure !== undefined;
  }

  all<Value>(topic: Topic<Value>, name: string): readonly Value[] {
    return this.answer(topic, name).values as readonly Value[];
  }

  first<Value>(topic: Topic<Value>, name: string): Value | undefined {
    return this.answer(topic, name).values[0] as Value | undefined;
  }

  entries<Value>(topic: Topic<Value>, name: string): readonly Entry<Value>[] {
    return this.answer(topic, name).entries as readonly Entry<Value>[];
  }

  declare<Value>(topic: Topic<Value>, name: string, value: Value): void {
    this.declared.push(topic.name, name, value);
  }

  /** Each question that it declared something for, with all that it did. */
  declarations(): { questions: Questions; values: unknown[][] } {
    const { declared } = this;
    const questions = new Questions();
    const values: unknown[][] = [];
    for (let position = 0; position < declared.length; position += 3) {
      const index = questions.add(declared[position] as string, declared[position + 1] as string);
      if (index === values.length) values.push([declared[position + 2]]);
      else values[index]?.push(declared[position + 2]);
    }
    return { questions, values };
  }

  loaded<Value>(key: string, load: () => Value | Promise<Value>): Value {
    this.ready ??= new Map();
    if (this.ready.has(key)) return this.ready.get(key) as Value;
    if (this.failure) throw NOT_YET;
    const value = load();
    if (value instanceof Promise) {
      this.waitingFor.push(this.keep(key, value));
      throw NOT_YET;
    }
    this.ready.set(key, value);
    return value;
  }

  preload(key: string, load: () => unknown): Promise<void> {
    return this.ready?.has(key) ? DONE : this.keep(key, load());
  }

  async unlogged<Value>(topic: Topic<Value>, name: string): Promise<readonly Value[]> {
    const known = this.facts.peek(this.facts.topic(topic.name), name);
    if (!known) await this.fetch(topic, name);
    return ((known ?? (this.ready?.get(answerKey(topic, name)) as Answer | undefined))?.values ??
      []) as readonly Value[];
  }

  prefetch(questions: Iterable<readonly [Topic<unknown>, string]>): Promise<void> {
    if (!this.facts.blobs) return DONE;
    const fetches: Promise<void>[] = [];
    for (const [topic, name] of questions) {
      const state = this.facts.topic(topic.name);
      if (state.facts.isStored && !this.facts.peek(state, name)) fetches.push(this.fetch(topic, name));
    }
    return fetches.length === 0 ? DONE : Promise.all(fetches).then(() => {});
  }

  untilAnswered<Result>(work: () => Result | Promise<Result>): Result | Promise<Result> {
    // The work around this one has swallowed a wait, and must start again first.
    if (this.waitingFor.length > 0) throw NOT_YET;
    const declared = this.declared.length;
    const done = (result: Result): Result | Promise<Result> => (this.isWaiting ? this.again(work, declared) : result);
    const failed = (error: unknown): Promise<Result> => {
      if (!this.isWaiting) throw error;
      return this.again(work, declared);
    };
    let result: Result | Promise<Result>;
    try {
      result = work();
    } catch (error) {
      return failed(error);
    }
    return result instanceof Promise ? result.then(done, failed) : done(result);
  }

  private async again<Result>(work: () => Result | Promise<Result>, declared: number): Promise<Result> {
    await Promise.all(this.waitingFor.splice(0));
    if (this.failure) throw this.failure.error;
    this.declared.length = declared;
    return this.untilAnswered(work);
  }

  /** Lets go of all that was loaded, while the rest of its wave runs. */
  end(): void {
    this.ready = undefined;
  }

  /** Holds on to what arrives, so that each fresh start gets further whatever the caches drop. */
  private async keep(key: string, loading: unknown): Promise<void> {
    try {
      const value = await loading;
      this.ready ??= new Map();
      this.ready.set(key, value);
    } catch (error) {
      this.failure ??= { error };
    }
  }

  private fetch(topic: Topic<unknown>, name: string): Promise<void> {
    return this.preload(answerKey(topic, name), () => this.facts.answer(this.facts.topic(topic.name), name));
  }

  private answer(topic: Topic<unknown>, name: string): Answer {
    const { facts, origin } = this;
    const state = facts.topic(topic.name);
    const answer = facts.peek(state, name) ?? this.read(state, name);
    // A rule's own topic wakes it without being logged.
    if (origin && (origin.rule !== topic.name || origin.key !== name)) this.asked.add(topic.name, name);
    const isOwn = origin?.declaredBefore && origin.declaredBefore.indexOf(topic.name, name) >= 0;
    return isOwn ? this.withoutOwn(state, name, answer) : answer;
  }

  private read(topic: TopicState, name: string): Answer {
    return this.loaded(answerKey(topic, name), () => this.facts.answer(topic, name));
  }

  private withoutOwn(topic: TopicState, name: string, { entries }: Answer): Answer {
    return this.loaded(`others ${answerKey(topic, name)}`, () =>
      answerOf(entries.filter(({ owner }) => owner !== this.id)),
    );
  }
}
