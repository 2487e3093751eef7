/** A field is a dotted path of struct fields or JSON keys under a column. The whole column is `undefined`. */
export type FieldPath = string | undefined;

export const joinFields = (outer: FieldPath, inner: FieldPath): FieldPath =>
  outer && inner ? `${outer}.${inner}` : outer || inner;

const isBelow = (field: string, outer: string): boolean =>
  field.length > outer.length && field[outer.length] === "." && field.startsWith(outer);

/** Whether `field` is `outer`, or lies under it. */
export const isWithin = (field: FieldPath, outer: FieldPath): boolean =>
  outer === undefined || field === outer || (field !== undefined && isBelow(field, outer));

export const overlap = (a: FieldPath, b: FieldPath): boolean => isWithin(a, b) || isWithin(b, a);

/** What is left of `field` under `outer`. Nothing, where it is not below it. */
export const fieldUnder = (field: FieldPath, outer: FieldPath): FieldPath =>
  outer === undefined ? field : field && isBelow(field, outer) ? field.slice(outer.length + 1) : undefined;

const STEP = /\.?(?:\[\s*(?:-?\d+|\*|last|#-?\d*)\s*\]|\[?(?:"([^"]*)"|'([^']*)')\]?|([^.[\]*?()"'@]+))/y;

/**
 * The field that a key or a JSON path names: `$.a[0].b`, `a.b`, `/a/0/b`. At a wildcard, a filter or `..` it stops, and
 * is not `exact`.
 */
export function fieldOfPath(written: string): { field: FieldPath; exact: boolean } {
  const text = written.toLowerCase();
  const path = text.startsWith("/")
    ? text.replaceAll("/", ".")
    : text.replace(/^(?:(?:lax|strict)\s+)?\$(?=[.[]|$)/, "");
  let field: FieldPath;
  for (STEP.lastIndex = 0; STEP.lastIndex < path.length; ) {
    const step = STEP.exec(path);
    if (!step) return { field, exact: false };
    const bare = step[3] !== undefined && /^\d+$/.test(step[3]) ? undefined : step[3];
    field = joinFields(field, step[1] ?? step[2] ?? bare);
  }
  return { field: field || undefined, exact: true };
}
