/**
 * A string that is only partly known holds a placeholder for each unknown part. The placeholder is a SQL identifier
 * that spells out the Python expression, so the SQL around it can still be read and a message can name what is missing.
 */
const HOLE = /hwhole_([0-9a-f]*)_/gi;
const MAX_LABEL = 60;

export function holeFor(expression: string): string {
  const label = expression.replace(/\s+/g, " ");
  const short = label.length > MAX_LABEL ? `${label.slice(0, MAX_LABEL)}…` : label;
  return `hwhole_${[...new TextEncoder().encode(short)].map((byte) => byte.toString(16).padStart(2, "0")).join("")}_`;
}

export function hasHole(text: string): boolean {
  return text.search(HOLE) >= 0;
}

/** Whether a partly known string could turn out to be this text, going by its two ends. */
export function couldSpell(partial: string, text: string): boolean {
  const pieces = partial.split(HOLE);
  return text.startsWith(pieces[0] ?? "") && text.endsWith(pieces.at(-1) ?? "");
}

/** Shows each unknown part as `{expression}`. */
export function showHoles(text: string): string {
  return text.replace(HOLE, (_, hex: string) => {
    const bytes = Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
    return `{${new TextDecoder().decode(bytes)}}`;
  });
}

/** The first unknown part of some SQL that could name a table or a column, and so is not just a value in quotes. */
export function structuralHole(sql: string): string | undefined {
  const code = sql.replace(/identifier\s*\([^)]*\)|--.*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/gi, (token) =>
    /^i/i.test(token) ? token : "",
  );
  return firstHole(code);
}

/** As `{expression}`. */
export function firstHole(text: string): string | undefined {
  const hole = text.match(HOLE)?.[0];
  return hole && showHoles(hole);
}
