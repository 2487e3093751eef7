import type { Query } from "../../model/query.ts";
import { Unreadable } from "../cursor.ts";
import type { Parser } from "../parser.ts";
import { readQuery } from "./query.ts";

/** A statement's own query. Each of the two readers gets a try at what the other refuses. */
export function readWholeQuery(p: Parser): Query {
  const { otherReader } = p.reading;
  if (otherReader?.first) return otherReader.read(p) ?? readQuery(p);
  const first = p.at;
  try {
    return readQuery(p);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    p.reading.wantsOtherReader = true;
    p.moveTo(first);
    const query = p.statement.untraced === undefined ? otherReader?.read(p) : undefined;
    if (query === undefined) throw error;
    return query;
  }
}
