/** A package's specification declares the cursors, types and constants that its body and its users name. */
import { lastPart, qualifierPart } from "../../model/names.ts";
import type { DeclaredRoutine } from "../../model/routine.ts";
import type { Parser } from "../parser.ts";
import type { Block } from "../scripts/block.ts";
import { readStatements } from "../scripts/script.ts";
import type { Variable } from "../scripts/variables.ts";
import { type Frame, keyOf } from "./frames.ts";
import { parserOf } from "./invoke.ts";
import { findRoutines } from "./lookup.ts";

export type Specification = Pick<Block, "variables" | "records">;

function specificationOf(p: Parser, name: string): Specification | undefined {
  const { routines } = p.reading;
  // A specification with no schema may be run in any.
  const found =
    findRoutines(p, name, "package", false)[0] ??
    findRoutines(p, lastPart(name), "package", false).find((routine) => routine.name === lastPart(name));
  if (!found) return undefined;
  const key = `${found.file} ${keyOf(found)}`;
  if (!routines.specifications.has(key)) {
    // Two specifications may name each other.
    routines.specifications.set(key, undefined);
    if (routines.chargeReading(found)) routines.specifications.set(key, readSpecification(p, found));
  }
  return routines.specifications.get(key);
}

/** Its statements are not kept: a cursor is read where it is opened. */
function readSpecification(p: Parser, specification: DeclaredRoutine): Specification | undefined {
  const { statements, diagnostics, routines } = p.reading;
  const [kept, faults, caller] = [statements.length, diagnostics.length, routines.frame];
  const inner = parserOf(p, specification, specification);
  const frame: Frame = { routine: specification, binding: { arguments: [] }, caller, parameters: [], results: [] };
  routines.frame = inner.invoked = frame;
  readStatements(inner);
  const { block } = frame;
  routines.frame = caller;
  statements.length = kept;
  diagnostics.length = faults;
  if (!block) return undefined;
  const variables = new Map<string, Variable>();
  for (const [own, { cursor, text, assigned }] of block.variables)
    variables.set(own, {
      holders: [],
      // Any user of the package may set a variable.
      text: block.constants.has(own) ? text : undefined,
      assigned,
      cursor: cursor && { ...cursor, isBorrowed: true },
    });
  return { variables, records: block.records };
}

/** At the start of a package's body. */
export function borrowSpecification(p: Parser, name: string): void {
  const { variables = [], records = [] } = specificationOf(p, name) ?? {};
  for (const [own, variable] of variables) p.block.variables.set(own, { ...variable });
  for (const [own, fields] of records) p.block.records.set(own, fields);
}

export const recordsOfPackage = (p: Parser, name: string): Block["records"] | undefined =>
  specificationOf(p, name)?.records;

/** The cursor that `pk.c` or `hr.pk.c` names. */
export function cursorOfPackage(p: Parser, name: string): Variable | undefined {
  const variable = specificationOf(p, qualifierPart(name) ?? "")?.variables.get(lastPart(name));
  return variable?.cursor && variable;
}
