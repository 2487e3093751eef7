import type { Dialect } from "../../model/options.ts";

/** A file that a script has its client run. */
export interface Include {
  /** As written. */
  path: string;
  line: number;
}

const PATH = String.raw`(?:"([^"\n]+)"|'([^'\n]+)'|([^\s;]+))`;
const WITH_ENDING = String.raw`(?=["']?[^\s;(]+\.(?:sql|hql|ddl|pk[sb]|pls|prc|fnc|trg)\b(?!\s*[(=]))`;
/** sqlcmd, psql, SnowSQL, SQLite and BTEQ. SQL*Plus's look like other things, unless the file has an ending. */
const COMMANDS = String.raw`(?::r|\\(?:ir?|include(?:_relative)?|\.)|!(?:source|load)|\.read)[ \t]+(?![,)=])|\.run[ \t]+file[ \t]*=?[ \t]*|(?:@@?[ \t]*|start[ \t]+)${WITH_ENDING}`;

const patternOf = (commands: string): RegExp =>
  new RegExp(String.raw`--.*|/\*[\s\S]*?(?:\*/|$(?![\s\S]))|^[ \t]*(?:${commands})${PATH}`, "gim");

/** Test a text with a newline put before it: that is far quicker to search for than the start of a line. */
const MAY_INCLUDE = /\n[ \t]*(?:[:\\!@]|\.r|start\s)/i;
const [USUAL, ORACLE] = [patternOf(COMMANDS), patternOf(String.raw`${COMMANDS}|@@?[ \t]*`)];

export function includesIn(text: string, dialect: Dialect): Include[] {
  if (!MAY_INCLUDE.test(`\n${text}`)) return [];
  const includes: Include[] = [];
  let [counted, line] = [0, 1];
  for (const { 1: double, 2: single, 3: bare, index } of text.matchAll(dialect === "oracle" ? ORACLE : USUAL)) {
    const path = double ?? single ?? bare;
    if (path === undefined) continue;
    line += text.slice(counted, index).split("\n").length - 1;
    counted = index;
    includes.push({ path, line });
  }
  return includes;
}
