const RESERVED =
  /^(?:all|and|as|asc|between|by|case|desc|distinct|else|end|except|exists|false|from|group|having|in|interval|into|is|join|like|limit|not|null|on|or|order|select|table|then|top|true|union|user|values|when|where|window|with|current_\w+)$/i;

/** A column's name as SQL, quoted only where it must be, since expressions are shown to users. */
export function column(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !RESERVED.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;
}

export function columns(names: string[]): string {
  return names.map(column).join(", ");
}

export function starExcept(names: string[]): string {
  return names.length ? `* EXCEPT (${columns(names)})` : "*";
}

/** A user's condition, fit to stand inside a generated query of one line. */
export function condition(text: string): string {
  const withoutComments = text.replace(/('[^']*'|"[^"]*")|--.*/g, (_, literal?: string) => literal ?? "");
  return `(${withoutComments.replaceAll("\n", " ")})`;
}

export function selectAll(input: string): string {
  return `SELECT * FROM ${input}`;
}

/** How `text` spells a table whose canonical name is `name`. The SQL reader keeps only lower case. */
export function spellingIn(text: string, name: string): string {
  const plain = text.replaceAll("`", "");
  const escaped = name.replace(/\W/g, "\\$&");
  const after = new RegExp(`(?:from|join|stream|using)[\\s(']+(${escaped})(?![\\w.])`, "i").exec(plain);
  return after?.[1] ?? new RegExp(`(?<![\\w.])${escaped}(?![\\w.])`, "i").exec(plain)?.[0] ?? name;
}
