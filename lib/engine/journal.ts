import { batches } from "../model/batches.ts";
import type { Member } from "./fact-index.ts";
import type { Facts } from "./facts.ts";
import { SEPARATOR } from "./lines.ts";
import { Questions, type TopicState } from "./questions.ts";
import type { Run } from "./run.ts";

/** What a computation asked and declared, as the pairs of two `Questions`. */
type Log = [asked: string[], declared: string[]];

/** What a computation did when it last ran. */
export interface LastRun {
  logged: unknown;
  asked: Questions;
  declared: Questions;
  /** For each of `declared`, still encoded. */
  stored: unknown[];
}

/** A computation that has run, and is still to be committed. */
export interface Finished {
  key: string;
  run: Run;
  last: LastRun | undefined;
}

export const computationId = (topicName: string, key: string): string => key + SEPARATOR + topicName;

export function computationOf(id: string): [topicName: string, key: string] {
  const end = id.lastIndexOf(SEPARATOR);
  return [id.slice(end + 1), id.slice(0, end)];
}

type Wake = (topic: TopicState, key: string) => void;

const SEVERAL = "";
const READS_AT_ONCE = 500;

async function inBatches<Result>(reads: readonly (() => Promise<Result>)[]): Promise<Result[]> {
  const results: Result[] = [];
  for (const batch of batches(reads, READS_AT_ONCE)) results.push(...(await Promise.all(batch.map((read) => read()))));
  return results;
}

/** Keeps who asked and declared what, and so knows whom a change makes stale. */
export class Journal {
  private readonly facts: Facts;
  private readonly wake: Wake;
  /** The questions whose answers have changed, and for each the one computation that changed it, if there is just one. */
  private changed = new Questions();
  private changers: string[] = [];

  constructor(facts: Facts, wake: Wake) {
    this.facts = facts;
    this.wake = wake;
  }

  lastRun(rule: TopicState, key: string): Promise<LastRun | undefined> | undefined {
    const logs = this.facts.logsOf(rule);
    const known = logs.peek(key);
    if (known?.length === 0) return undefined;
    return known ? this.opened(rule, key, known) : logs.read(key).then((members) => this.opened(rule, key, members));
  }

  /** Replaces what each computation of a wave asked and declared before with what it did in this run. */
  commit(rule: TopicState, wave: readonly Finished[]): void {
    // Questions come first, since a fact that nobody has asked for is not watched.
    for (let index = 0; index < wave.length; index++) this.logQuestions(wave[index] as Finished);
    for (let index = 0; index < wave.length; index++) this.writeFacts(rule, wave[index] as Finished);
  }

  private logQuestions({ run: { id, asked }, last }: Finished): void {
    const { facts } = this;
    const { pairs } = asked;
    for (let position = 0; position < pairs.length; position += 2) {
      const topicName = pairs[position] as string;
      const name = pairs[position + 1] as string;
      if (!last || last.asked.indexOf(topicName, name) < 0) facts.askersOf(facts.topic(topicName)).set(name, id, "1");
    }
    last?.asked.forEach((topicName, name) => {
      if (asked.indexOf(topicName, name) < 0) facts.askersOf(facts.topic(topicName)).set(name, id, undefined);
    });
  }

  private writeFacts(rule: TopicState, { key, run, last }: Finished): void {
    const { facts } = this;
    const { questions: declared, values } = run.declarations();
    const { pairs } = declared;
    for (let position = 0; position < pairs.length; position += 2) {
      const topicName = pairs[position] as string;
      const name = pairs[position + 1] as string;
      const old = last?.stored[last.declared.indexOf(topicName, name)];
      this.write(facts.topic(topicName), name, run.id, values[position / 2], old);
    }
    last?.declared.forEach((topicName, name, index) => {
      if (declared.indexOf(topicName, name) < 0)
        this.write(facts.topic(topicName), name, run.id, undefined, last.stored[index]);
    });
    const log: Log = [run.asked.pairs, pairs];
    const logged = log[0].length + log[1].length > 0 ? facts.encode(log) : undefined;
    if (logged !== last?.logged) facts.logsOf(rule).set(key, "", logged);
  }

  /** `old` is what the owner has stored there now. A fact that comes out the same wakes nobody. */
  write(topic: TopicState, name: string, owner: string, values: readonly unknown[] | undefined, old: unknown): void {
    const stored = values && this.facts.encode(values);
    if (this.facts.isSame(stored, old)) return;
    this.facts.write(topic, name, owner, stored);
    this.wake(topic, name);
    if (!this.facts.hasAskers(topic)) return;
    const index = this.changed.add(topic.name, name);
    this.changers[index] = (this.changers[index] ?? owner) === owner ? owner : SEVERAL;
  }

  /** Wakes each computation that had asked for a fact which has changed since the last call. */
  wakeAskers(): Promise<unknown> | undefined {
    const { changed, changers, facts } = this;
    if (changers.length === 0) return undefined;
    this.changed = new Questions();
    this.changers = [];
    const unread: (() => Promise<void>)[] = [];
    changed.forEach((topicName, name, index) => {
      const askers = facts.askersOf(facts.topic(topicName));
      const wakeAll = (members: readonly Member[]): void => {
        for (const [id] of members) {
          const [rule, key] = computationOf(id);
          if (id !== changers[index]) this.wake(facts.topic(rule), key);
        }
      };
      const members = askers.peek(name);
      if (members) wakeAll(members);
      else unread.push(() => askers.read(name).then(wakeAll));
    });
    return unread.length === 0 ? undefined : inBatches(unread);
  }

  private async opened(rule: TopicState, key: string, members: readonly Member[]): Promise<LastRun | undefined> {
    const logged = members[0]?.[1];
    if (logged === undefined) return undefined;
    const log = this.facts.decode<Log>(logged);
    const [asked, declared] = [new Questions(log[0]), new Questions(log[1])];
    const id = computationId(rule.name, key);
    const reads: (() => Promise<unknown>)[] = [];
    declared.forEach(
      (topicName, name) => void reads.push(() => this.facts.topic(topicName).facts.readMember(name, id)),
    );
    return { logged, asked, declared, stored: await inBatches(reads) };
  }
}
