import type { ParsedStatement } from "../../model/script.ts";
import { mix } from "../fingerprint.ts";
import { isHolder } from "../lowering.ts";

/** A statement costs memory however short it is, and more where it starts a task, with that task's tables. */
const STEP_SIZE = 300;
const TASK_SIZE = 550;

/** Bounds what a large text keeps. Of a dump's statements that differ only in their literals, it keeps the first. */
export class Repeats {
  private readonly firsts = new Map<string, ParsedStatement>();
  private size = 0;
  private lastTarget: string | undefined;
  private readonly maxSize: number;

  constructor(maxSize: number) {
    this.maxSize = maxSize;
  }

  get isFull(): boolean {
    return this.size > this.maxSize;
  }

  /** Call it when statements that were admitted are taken back. */
  forget(): void {
    this.firsts.clear();
  }

  /** Says whether the statement is new. If it is not, the first of its kind takes on its fingerprint. */
  admit(statement: ParsedStatement, mayRepeat: boolean): boolean {
    let fingerprint = 0;
    let reads = 0;
    let omitted = 0;
    const key = JSON.stringify(statement, (name, value) => {
      if (name === "fingerprint") fingerprint = mix(fingerprint, value);
      else if (value?.kind === "table" && !value.target && !isHolder(value.name)) reads++;
      if (name !== "fingerprint" && name !== "line" && name !== "text") return value;
      omitted += name === "text" ? value.length + 10 : 18;
      return undefined;
    });
    const { writes = [], use, drops, query } = statement;
    const changesState =
      use || drops || writes.some(({ mode }) => mode === "create" || mode === "declare" || mode === "alter");
    if (changesState) this.firsts.clear();
    const first = mayRepeat ? this.firsts.get(key) : undefined;
    if (first === undefined) {
      if (reads === 0 && !changesState && mayRepeat) this.firsts.set(key, statement);
      const target = writes[0]?.name;
      const startsTask = target === undefined || target !== this.lastTarget;
      this.lastTarget = target;
      this.size += key.length + omitted + STEP_SIZE + (startsTask ? TASK_SIZE : 0);
      return true;
    }
    const rows = query ? first.query : first.writes?.[0]?.query;
    if (rows) rows.fingerprint = mix(rows.fingerprint ?? 0, fingerprint);
    return false;
  }
}
