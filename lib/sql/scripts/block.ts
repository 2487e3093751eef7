import type { Write } from "../../model/script.ts";
import type { Loop } from "./loops.ts";
import type { Variable } from "./variables.ts";

/** What is known inside one batch or routine. */
export class Block {
  readonly variables = new Map<string, Variable>();
  /** The variables and types that are declared to hold rows, with their fields where those are listed. */
  readonly records = new Map<string, string[] | undefined>();
  /** Its package's variables as it found them, less those that it declares again, and whether it read one that a table filled. */
  readonly inherited = new Map<string, Variable>();
  readsShared = false;
  readonly constants = new Set<string>();
  /** The names that may qualify a variable: its routine's, and its block's label. */
  readonly qualifiers = new Set(["session"]);
  /** In a trigger, the table of NEW and OLD, by whatever names they have. */
  readonly triggerRows = new Map<string, string>();
  /** In a trigger, `inserted` and `deleted` stand for its table. */
  readonly tableAliases = new Map<string, string>();
  /** The temporary tables that it uses and that nothing before it defined. */
  readonly foreignTemporaries = new Set<string>();
  /** BEGINs that are still open. */
  open = 0;
  /** The block to go back to after the END of this routine. */
  outer: Block | undefined;
  /** The routine has no BEGIN, so it ends with its first statement. */
  isOneStatement = false;
  /** The IFs that are open in such a routine, whose statement ends with the last of them. */
  openIfs = 0;
  /** The body is in parentheses, as a rule's or a macro's is. */
  inParentheses = false;
  /** In a function, a bare SELECT is its value and no model. */
  returnsRows = false;
  /** Between DECLARE and BEGIN. */
  declaring = false;
  /** After a branch or a loop, an assignment may not have run, so it adds to a variable's sources. */
  branched = false;
  /** The loops that are open, innermost last. */
  readonly loops: Loop[] = [];
  /** The variables that the next statement's result goes to: `n := (CALL p())`. */
  awaitingResult: string[] | undefined;
  /** Counts each ELSE and its kin. */
  arms = 0;
  /** Writes that wait for END IF, to put back what an earlier arm left in a temporary table. */
  readonly afterIf: Write[] = [];
  /** The variables that were assigned as `:x`, which the client keeps. */
  readonly bindVariables = new Set<string>();

  /** Lets a routine that is declared inside `outer` see what that has declared. */
  inherit(outer: Block): void {
    for (const [name, variable] of outer.variables) {
      this.variables.set(name, variable);
      this.inherited.set(name, variable);
    }
    for (const [name, fields] of outer.records) this.records.set(name, fields);
    for (const name of outer.qualifiers) this.qualifiers.add(name);
  }

  nextBatch(): Block {
    const next = new Block();
    for (const name of this.bindVariables) {
      next.bindVariables.add(name);
      next.variables.set(name, this.variables.get(name) ?? { holders: [] });
    }
    return next;
  }
}
