import { hashText, mix } from "../../model/hash.ts";
import type { Clause, ColumnPath, Output, Projection, Select, Source, Star } from "../../model/query.ts";
import type { Frame, Reference } from "./program.ts";

/** One side of a join, with the names and the DataFrame that Python may call it by. */
export interface Side {
  source: Source;
  frame: Frame;
  aliases: string[];
}

/**
 * A DataFrame as one SELECT. Each method rewrites it in place of nesting it: a column that an earlier step made is
 * replaced by what it was made from, so a chain of any length stays flat.
 */
export interface Plan {
  sides: Side[];
  outputs: Projection[];
  clauses: Clause[];
  print: number;
  /** The frames that it reads as CTEs. */
  needs: Frame[];
}

const MAX_ANCESTORS = 5000;

export const isStar = (output: Projection): output is Star => "star" in output;
/** No column has such a name, and it reads well where the tracer says that a column could be either side's. */
export const sideAlias = (index: number): string => `join side ${index + 1}`;
export const outputName = (output: Output): string | undefined =>
  output.name ?? (output.text ? undefined : output.refs[0]?.at(-1));

export function planOver(source: Source, frame: Frame, aliases: string[], needs: Frame[] = []): Plan {
  return {
    sides: [{ source, frame, aliases }],
    outputs: [{ star: true, line: frame.line }],
    clauses: [],
    print: 0,
    needs,
  };
}

export function selectOf({ sides, outputs, clauses, print }: Plan): Select {
  const from = sides.map(({ source }, index) => ({ ...source, alias: sideAlias(index) }));
  return { kind: "select", from, outputs, clauses, print };
}

export function withPrint(plan: Plan, text: string): Plan {
  return { ...plan, print: mix(plan.print, hashText(text)) };
}

/** Whether it gives all its sources' columns as they are. */
export function passesAll({ outputs }: Plan): boolean {
  return (
    outputs.length === 1 &&
    outputs.every((star) => isStar(star) && !(star.of || star.except || star.replace || star.rename))
  );
}

/** How many steps lie between a frame and one that it was made from. */
function distance(frame: Frame, ancestor: Frame): number {
  const steps = new Map([[frame, 0]]);
  for (const [next, count] of steps) {
    if (next === ancestor) return count;
    if (steps.size > MAX_ANCESTORS) break;
    for (const input of next.inputs) if (input.id >= ancestor.id && !steps.has(input)) steps.set(input, count + 1);
  }
  return Number.POSITIVE_INFINITY;
}

/** Which side a reference names, if it names one, and the rest of its path. */
export function locate({ sides }: Plan, { path, of }: Reference): { side?: number; path: ColumnPath } {
  for (let length = Math.min(3, path.length - 1); length > 0 && !of; length--) {
    const qualifier = path.slice(0, length).join(".");
    const side = sides.findIndex(({ aliases }) => aliases.includes(qualifier));
    if (side >= 0) return { side, path: path.slice(length) };
  }
  if (!of || sides.length < 2) return { path };
  const distances = sides.map(({ frame }) => distance(frame, of));
  const side = distances.indexOf(Math.min(...distances));
  return Number.isFinite(distances[side]) ? { side, path } : { path };
}

/** What a column of the plan is, in terms of the plan's sources. */
export function resolve(plan: Plan, reference: Reference, line: number): Output {
  const { side, path } = locate(plan, reference);
  const [name = "", ...fields] = path;
  const stars = plan.outputs.filter(isStar);
  const own = plan.outputs.flatMap((output) => (isStar(output) ? (output.replace ?? []) : [output]));
  const isOfSide = ({ text, refs }: Output): boolean => !text && refs[0]?.[0] === sideAlias(side ?? 0);
  const isQualified = side !== undefined && plan.sides.length > 1;
  const made = own.find((output) => outputName(output) === name && (!isQualified || isOfSide(output)));
  if (made)
    return made.text || fields.length === 0 ? made : { line, refs: made.refs.map((ref) => [...ref, ...fields]) };
  const original = stars.flatMap(({ rename = [] }) => rename).find(([, to]) => to === name)?.[0] ?? name;
  const holders = stars.filter(({ except }) => !except?.includes(original));
  const only = plan.sides.length === 1 ? [sideAlias(0)] : holders.length === 1 ? (holders[0]?.of ?? []) : [];
  return { line, refs: [[...(side === undefined ? only : [sideAlias(side)]), original, ...fields]] };
}

/** One star for each side, so that a side's columns can be told from another's. */
export function starsBySide({ sides, outputs }: Plan): Projection[] {
  return outputs.flatMap((output) => {
    if (!isStar(output) || output.of) return [output];
    return sides.flatMap(({ source }, index) => {
      const except = [...(output.except ?? []), ...(source.using ?? [])];
      return source.filterOnly ? [] : [{ ...output, of: [sideAlias(index)], except }];
    });
  });
}

export function without(outputs: Projection[], name: string, side?: number): Projection[] {
  return outputs.flatMap((output): Projection[] => {
    if (!isStar(output))
      return outputName(output) === name && (side === undefined || output.refs[0]?.[0] === sideAlias(side))
        ? []
        : [output];
    if (side !== undefined && output.of?.[0] !== sideAlias(side)) return [output];
    const replace = output.replace?.filter((replaced) => replaced.name !== name);
    return [{ ...output, except: [...(output.except ?? []), name], replace }];
  });
}

/** `withColumn` keeps the place of a column that exists, and puts a new one last. */
export function withOutput(outputs: Projection[], output: Output & { name: string }): Projection[] {
  const isOld = (other: Projection): boolean => !isStar(other) && outputName(other) === output.name;
  if (outputs.some(isOld)) return outputs.map((other) => (isOld(other) ? output : other));
  const [star] = outputs;
  if (!star || outputs.length > 1 || !isStar(star) || star.except?.includes(output.name))
    return [...without(outputs, output.name), output];
  const { replace = [] } = star;
  return [
    {
      ...star,
      replace: replace.some(isOld) ? replace.map((other) => (isOld(other) ? output : other)) : [...replace, output],
    },
  ];
}

export function renamed(outputs: Projection[], from: string, to: string): Projection[] {
  const isOwn = outputs.some((output) => !isStar(output) && outputName(output) === from);
  return outputs.map((output) => {
    if (!isStar(output)) return outputName(output) === from ? { ...output, name: to } : output;
    return isOwn ? output : { ...output, rename: [...(output.rename ?? []), [from, to]] };
  });
}
