import { lastPart } from "../../model/names.ts";
import { qualified } from "../../model/namespace.ts";
import { readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { unquote } from "../quoting.ts";
import { skipStatement } from "../scripts/skipping.ts";
import { Kind } from "../tokens.ts";

const nameAt = (p: Parser, at: number): string =>
  p.tokens.kinds[at] === Kind.String ? unquote(p.tokens.slice(at), p.syntax).toLowerCase() : p.nameAt(at);

/** The last part of each name in `gov.pii = 'email', 'secret'`, up to a closing parenthesis or the end of the list. */
function tagNames(p: Parser, first: number): string[] {
  const names: string[] = [];
  for (let at = first; at < p.tokens.count; at++) {
    while (p.wordAt(at + 1) === ".") at += 2;
    names.push(nameAt(p, at).replace(/^.*\./, ""));
    at += p.wordAt(at + 1) === "=" ? 3 : 1;
    if (p.wordAt(at) !== "," || /^(?:column|alter|modify)$/.test(p.wordAt(at + 1))) break;
  }
  return names;
}

/** The tags that a clause of a column's definition, which starts at this token, gives it. A masking policy is `masked`. */
export function tagsAt(p: Parser, at: number): string[] {
  const word = p.wordAt(at);
  if (!/^(?:tags?|mask(?:ing|ed)?)$/.test(word) || /^(?:unset|drop|references|\.)$/.test(p.wordAt(at - 1))) return [];
  const next = p.wordAt(at + 1);
  if (word === "masking") return next === "policy" ? ["masked"] : [];
  if (word === "masked") return next === "with" ? ["masked"] : [];
  if (word === "mask") return /^[,();]?$/.test(next) && p.tokens.kinds[at + 1] !== Kind.QuotedName ? [] : ["masked"];
  if (next === "(") return tagNames(p, at + 2);
  return p.wordAt(at - 1) === "set" ? tagNames(p, at + 1) : [];
}

export function noteTag(p: Parser, table: string, column: string, tag: string): void {
  const { routines, columnTags, namespace } = p.reading;
  if (!routines.isInCall) columnTags.push({ table: qualified(table, namespace), column, tag });
}

/** Files have no order, so only a tag that this one gave is taken away. */
function forgetTags(p: Parser, table: string, column: string, tags: readonly string[]): void {
  const name = qualified(table, p.reading.namespace);
  p.reading.columnTags = p.reading.columnTags.filter(
    (one) => one.table !== name || one.column !== column || !tags.includes(one.tag),
  );
}

/** `ALTER COLUMN email SET TAGS ('pii')` and `MODIFY (COLUMN card UNSET MASKING POLICY)`, among the tokens just read. */
export function noteAlteredTags(p: Parser, table: string, start: number): void {
  let column: string | undefined;
  for (let at = start; at < p.at; at = p.after(at)) {
    const word = p.wordAt(at);
    if (/^(?:alter|modify|change)$/.test(word) || (word === "," && p.wordAt(at + 1) === "column")) {
      if (p.wordAt(at + 1) === "(") at++;
      at += p.wordAt(at + 1) === "column" ? 2 : 1;
      column = p.nameAt(at);
    } else if (column === undefined) continue;
    else if (/^(?:unset|drop)$/.test(word) && /^(?:tags?|mask(?:ing|ed)?)$/.test(p.wordAt(at + 1))) {
      const isMask = p.wordAt(at + 1).startsWith("mask");
      forgetTags(p, table, column, isMask ? ["masked"] : tagNames(p, at + (p.wordAt(at + 2) === "(" ? 3 : 2)));
    } else for (const tag of tagsAt(p, at)) noteTag(p, table, column, tag);
  }
}

/** Databricks's `SET TAG ON COLUMN t.email pii = x` and Redshift's `ATTACH MASKING POLICY p ON t (card)`, if one starts here. */
export function readTagStatement(p: Parser): boolean {
  const isSet = p.is("set");
  if ((isSet || p.is("unset")) && p.peek() === "tag" && p.peek(2) === "on" && p.peek(3) === "column") {
    p.next(4);
    const { name } = readTableName(p);
    const [table, column, tags] = [name.replace(/\.[^.]*$/, ""), lastPart(name), tagNames(p, p.at)];
    if (isSet) for (const tag of tags) noteTag(p, table, column, tag);
    else forgetTags(p, table, column, tags);
  } else if (p.takeAll("attach", "masking", "policy")) {
    readTableName(p);
    p.expect("on");
    const { name } = readTableName(p);
    for (let at = p.at + 1; at < p.after(p.at) - 1; at++)
      if (/^[(,]$/.test(p.wordAt(at - 1))) noteTag(p, name, p.nameAt(at), "masked");
  } else return false;
  skipStatement(p, 1);
  return true;
}
