import type { Query } from "../../model/query.ts";
import { Unreadable } from "../cursor.ts";
import { STATEMENT_WORDS, words } from "../keywords.ts";
import type { Parser } from "../parser.ts";
import { readQuery } from "./query.ts";

/** The statement around a query may go on with these. */
const AFTER_QUERY = words("on as returning ) distributed definition");

/** A statement's own query. Each of the two readers gets a try at what the other refuses. */
export function readWholeQuery(p: Parser): Query {
  const { otherReader } = p.reading;
  if (otherReader?.first) return otherReader.read(p) ?? readQuery(p);
  const first = p.at;
  try {
    const query = readQuery(p);
    if (p.atEnd() || STATEMENT_WORDS.has(p.word) || AFTER_QUERY.has(p.word)) return query;
    return secondTry(p, first) ?? query;
  } catch (error) {
    const query = error instanceof Unreadable ? secondTry(p, first) : undefined;
    if (query === undefined) throw error;
    return query;
  }
}

function secondTry(p: Parser, first: number): Query | undefined {
  const stoppedAt = p.at;
  p.reading.wantsOtherReader = true;
  p.moveTo(first);
  const query = p.statement.untraced === undefined ? p.reading.otherReader?.read(p) : undefined;
  if (query === undefined) p.moveTo(stoppedAt);
  return query;
}
