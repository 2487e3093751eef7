import { words } from "../keywords.ts";
import type { Parser } from "../parser.ts";
import { readCreateType, readRoutine, readTask } from "../routines/definition.ts";
import { skipStatement } from "../scripts/skipping.ts";
import { readRule, readTrigger } from "../scripts/triggers.ts";
import { Kind } from "../tokens.ts";
import { readCreateFlow, readCreateLink, readCreateTable } from "./create-table.ts";
import { readDictionary } from "./engines.ts";
import { readSemanticView } from "./semantic-view.ts";

const MODIFIERS = words(`
  or replace alter refresh temp temporary volatile global local private transient unlogged external materialized
  streaming live incremental dynamic secure recursive iceberg hybrid managed transactional foreign virtual snapshot
  set multiset no force noforce editionable noneditionable editioning aggregate constraint public unique clustered
  nonclustered columnstore fulltext spatial bitmap default trusted procedural system interactive immutable blockchain
  sharded duplicated`);

/** The first words of objects that hold no rows and move none. */
const WITHOUT_LINEAGE = words(`
  index schema database catalog sequence role user group type domain extension stage file warehouse policy masking row
  network tag share resource storage api notification security integration server tablespace operator cast collation
  conversion language statistics text access publication transform data login master certificate symmetric asymmetric
  credential partition volume connection location recipient provider bloomfilter search vector capacity reservation
  assignment primary xml assembly queue service contract message route endpoint application account failover
  replication password session authentication aggregation projection secret streamlit notebook image compute
  directory profile context cluster library outline restore spfile pfile logfile tablespace workload column scoped
  routine module join packages listing managed reader organization git repository placement mapping source
  widget format table_type dimension variable bufferpool hash error quota settings named authorization`);

export function readCreate(p: Parser): void {
  p.next();
  const modifiers = new Set<string>();
  for (;;) {
    if (MODIFIERS.has(p.word)) modifiers.add(p.name());
    else if (/^(?:event|window)$/.test(p.word) && /^(?:table|trigger|view)$/.test(p.peek())) modifiers.add(p.name());
    else if ((p.peek() === "=" && !p.is("operator")) || p.takeAll("sql", "security")) skipViewSetting(p);
    else break;
  }
  if (p.is("table") && p.peek() === "function") p.next();
  if (p.is("data") && p.peek() === "metric") p.next(2);
  const object = p.word;
  if (object === "table" || (object === "view" && p.peek() !== "log")) readCreateTable(p, modifiers);
  else if (/^(?:procedure|proc|function|macro|package)$/.test(object) || (object === "type" && p.peek() === "body"))
    readRoutine(p);
  else if (object === "trigger") readTrigger(p);
  else if (/^(?:task|pipe|event|alert)$/.test(object)) readTask(p);
  else if (object === "type") readCreateType(p);
  else if (object === "rule") readRule(p);
  else if (object === "dictionary") readDictionary(p);
  else if (object === "semantic" && p.peek() === "view") readSemanticView(p);
  else if (object === "flow") readCreateFlow(p);
  else if (/^(?:stream|synonym|alias)$/.test(object)) readCreateLink(p, modifiers.has("public"));
  else {
    const first = p.at;
    const isKnown = WITHOUT_LINEAGE.has(object) || object === "view" || modifiers.has("aggregate");
    if (!isKnown && p.kind !== Kind.Word) p.fail("what to create");
    skipStatement(p);
    if (!isKnown)
      p.untraced(
        "unsupported",
        `CREATE ${object.toUpperCase()} is not read, and may move data`,
        `CREATE ${object.toUpperCase()}`,
      );
    else if (/^(?:schema|database)$/.test(object) && p.tokens.words.slice(first, p.at).includes("clone")) {
      p.untraced("unsupported", `it clones a whole ${object}`);
    } else if (isPolicyWithQuery(p.tokens.words.slice(first, p.at)))
      p.untraced("unsupported", "the tables that a policy looks up are not read", "CREATE POLICY");
  }
}

/** `CREATE ROW ACCESS POLICY … -> EXISTS (SELECT 1 FROM grants …)` */
function isPolicyWithQuery(all: readonly string[]): boolean {
  const select = all.findIndex((word, at) => word === "select" && all[at - 1] === "(");
  return all.slice(0, 3).includes("policy") && select >= 0 && all.includes("from", select);
}

/** MySQL's `ALGORITHM = MERGE`, `DEFINER = 'a'@'b'` and `SQL SECURITY INVOKER`. */
function skipViewSetting(p: Parser): void {
  if (p.peek() === "=") p.next(2);
  do p.skip();
  while (p.touches() && !p.atEnd());
}
