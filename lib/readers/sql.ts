import { packed, type Script } from "../model/script.ts";
import type { Reader } from "./reader.ts";

export const sqlReader: Reader<Script> = {
  name: "sql",
  read: async (text, dialect) => (await import("../sql/read-sql.ts")).readSql(text, dialect),
  pack: packed,
};
