import type { Values } from "./values.ts";

/** One kind of fact. A fact has a name, and a plain JSON value that nobody may alter once it is declared. */
export interface Topic<Value> {
  readonly name: string;
  /** Never set: it only carries the type. */
  readonly value?: Value;
}

export const topic = <Value>(name: string): Topic<Value> => ({ name });

/** All that one computation declared under a name. */
export interface Entry<Value> {
  /** The computation's id: its key, a separator, and its rule's topic. */
  owner: string;
  values: readonly Value[];
}

/**
 * Reads facts, in the order of their owners. A question whose answer is not in memory yet throws, and the work that
 * asked is run again once it is. So work must have no effect but on its own results.
 */
export interface Ask {
  /** The same array each time for as long as the answer stands, so it may key a WeakMap. */
  all<Value>(topic: Topic<Value>, name: string): readonly Value[];
  first<Value>(topic: Topic<Value>, name: string): Value | undefined;
  entries<Value>(topic: Topic<Value>, name: string): readonly Entry<Value>[];
  /** Fetches the answers to questions that are about to be asked, so that they cost one wait and no fresh start. */
  prefetch(questions: Iterable<readonly [Topic<unknown>, string]>): Promise<void>;
  /** Runs some work until it has had all its answers. A wait then repeats only this work, and not all before it. */
  untilAnswered<Result>(work: () => Result | Promise<Result>): Result | Promise<Result>;
  /** Something immutable that takes time to load, as if it were an answer. */
  loaded<Value>(key: string, load: () => Value | Promise<Value>): Value;
  /** Has it loaded ahead of `loaded`. */
  preload(key: string, load: () => unknown): Promise<void>;
  /** An answer that is used only to fetch others ahead, and so is no reason to run again. */
  unlogged<Value>(topic: Topic<Value>, name: string): Promise<readonly Value[]>;
  /** Whether a question has thrown for want of its answer, so that an error which was caught means nothing. */
  readonly isWaiting: boolean;
}

/** One run of a rule. Each question is logged, "none" included, and the rule runs again when an answer changes. */
export interface Computation extends Ask {
  readonly id: string;
  readonly values: Values;
  /** It stands until this computation runs without declaring it. A computation never sees its own facts. */
  declare<Value>(topic: Topic<Value>, name: string, value: Value): void;
  /** Resolves once no other computation that called this is running, so that two large things are never held at once. */
  alone(): Promise<void>;
}

/** What a rule that sees all its keys at once may do. Nothing is logged, so it must mend what it set before. */
export interface Pass {
  /** Whether it is certain that the topic has no facts. */
  isBlank(topic: Topic<unknown>): boolean;
  read<Value>(topic: Topic<Value>, names: readonly string[]): Promise<(readonly Entry<Value>[])[]>;
  /** Sets facts from outside any computation, or removes those with no value. */
  set<Value>(topic: Topic<Value>, inputs: readonly Input<Value>[]): Promise<void>;
}

export interface Input<Value> {
  name: string;
  owner?: string;
  value: Value | undefined;
  /** It is known not to be there yet, which spares a read. */
  fresh?: boolean;
}

/** It runs once for each name that has facts under its topic. That name is the computation's key. */
export interface KeyedRule<Context> {
  topic: Topic<unknown>;
  run(key: string, computation: Computation, context: Context): void | Promise<void>;
  /** Where its keys' ranks are. Lower ones run first. */
  ranks?: Topic<number>;
}

/** It is given all the names whose facts have changed, for work that no one key can do, such as finding cycles. */
export interface CollectiveRule {
  topic: Topic<unknown>;
  runTogether(keys: string[], pass: Pass): Promise<void>;
}

export type Rule<Context> = KeyedRule<Context> | CollectiveRule;

/**
 * The topic of a rule. Waiting rules run lowest `stage` first, from 10 to 99. The order only saves work: a computation
 * that ran too early runs again. What facts depend on each other must form no loop.
 */
export const ruleTopic = <Value>(stage: number, name: string): Topic<Value> => topic(`${stage}:${name}`);

export const stageOf = (topicName: string): number | undefined =>
  topicName[2] === ":" ? Number(topicName.slice(0, 2)) : undefined;
