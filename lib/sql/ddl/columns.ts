import type { Output } from "../../model/query.ts";
import type { TableMention, Write } from "../../model/script.ts";
import { fieldsOfType, underColumn } from "../../model/struct-types.ts";
import { words } from "../keywords.ts";
import { readTableName, skipToComma } from "../names.ts";
import type { Parser } from "../parser.ts";
import { unquote } from "../quoting.ts";
import { describe } from "../routines/metadata.ts";
import { Kind } from "../tokens.ts";
import { noteComputed, readComputedValue } from "./derived.ts";
import { noteTag, tagsAt } from "./tags.ts";

const TYPES_WITH_SIZES = words(`
  varchar nvarchar char nchar varchar2 character decimal numeric number int integer bigint smallint tinyint float
  double string binary varbinary timestamp datetime time enum bit text`);

/** Whether an item of a table's definition is a constraint or an index. Most of those words can name a column too. */
export function startsConstraint(p: Parser): boolean {
  const next = p.peek();
  switch (p.word) {
    case "constraint":
      return true;
    case "primary":
    case "foreign":
      return next === "key";
    case "unique":
    case "check":
    case "exclude":
    case "fulltext":
    case "spatial":
      return (
        /^(?:\(|key|index|using|nulls|clustered|nonclustered)$/.test(next) ||
        (p.peek(2) === "(" && !TYPES_WITH_SIZES.has(next))
      );
    case "key":
    case "index":
      return (
        next === "(" ||
        (p.syntax.engines && p.is("index") && itemHas(p, "type")) ||
        (/^(?:\(|using|clustered|nonclustered|unique)$/.test(p.peek(2)) &&
          !TYPES_WITH_SIZES.has(next) &&
          p.peekKind(3) !== Kind.Number)
      );
    case "projection":
      return p.peek(2) === "(" && p.peek(3) === "select";
    case "period":
    case "watermark":
      return next === "for";
    case "expect":
      return next === "(";
    default:
      return false;
  }
}

function itemHas(p: Parser, word: string): boolean {
  for (let at = p.at; at < p.tokens.count && !/^[,);]$/.test(p.wordAt(at)); at = p.after(at))
    if (p.wordAt(at) === word) return true;
  return false;
}

export interface Definition {
  columns: string[];
  generated: NonNullable<Write["generated"]>;
  fields: string[];
  /** The values that the table computes from its other columns. */
  computed: Output[];
  comments: [column: string, text: string][];
  tags: [column: string, tag: string][];
  /** `(LIKE other)` */
  like: TableMention[];
}

export const emptyDefinition = (): Definition => ({
  columns: [],
  generated: [],
  fields: [],
  computed: [],
  comments: [],
  tags: [],
  like: [],
});

/** The tokens of the type at the cursor, if it has brackets. */
function typeWords(p: Parser): string[] {
  const found = [p.word];
  let open = 0;
  for (let at = p.at + 1; at < p.tokens.count && p.wordAt(at) !== ";"; at++) {
    const word = p.tokens.kinds[at] === Kind.String ? "'" : p.nameAt(at);
    open += word === "<" || word === "(" ? 1 : word === ">" || word === ")" ? -1 : 0;
    found.push(word);
    if (open <= 0) break;
  }
  return found;
}

/** Takes a column's name, and notes what the rest of its item says. */
export function readColumn(p: Parser, definition: Definition, ends?: (at: number) => boolean): void {
  const name = p.kind === Kind.String ? p.string().toLowerCase() : p.name();
  // A placeholder with no type stands for any number of columns.
  definition.columns.push(/^\$?\{.*\}$/.test(name) && /^[,)]$/.test(p.word) ? "*" : name);
  definition.fields.push(...underColumn(name, fieldsOfType(typeWords(p))));
  let isGenerated = false;
  for (let at = p.at, angles = 0; at < p.tokens.count && !ends?.(at); at = p.after(at)) {
    const word = p.wordAt(at);
    if (word === ")" || word === ";" || (word === "," && angles === 0)) break;
    if (word === "<" && /^(?:struct|map|array|row)$/.test(p.wordAt(at - 1))) angles++;
    else if (word === ">" && angles > 0) angles--;
    if (angles > 0) continue;
    if (word === "comment" && p.tokens.kinds[at + 1] === Kind.String)
      definition.comments.push([name, unquote(p.tokens.slice(at + 1), p.syntax)]);
    if (at > p.at) for (const tag of tagsAt(p, at)) definition.tags.push([name, tag]);
    // In `DEFAULT alias` and `REFERENCES hidden` it is a name.
    if (/^(?:default|references|constraint|collate|\.)$/.test(p.wordAt(at - 1)) && word !== "as") continue;
    const hides = p.syntax.engines
      ? /^(?:materialized|alias|ephemeral)$/.test(word)
      : /^(?:invisible|hidden)$/.test(word);
    const last = definition.generated.at(-1);
    if (isGenerated && hides && last) last.hidden = true;
    if (isGenerated) continue;
    const computed =
      word === "as"
        ? at === p.at || p.wordAt(at + 1) === "("
        : p.syntax.engines && /^(?:materialized|alias)$/.test(word);
    const value = computed || (p.syntax.engines && word === "default") ? readComputedValue(p, name, at + 1) : [];
    definition.computed.push(...value.filter(({ refs }) => computed || refs.length > 0));
    // The standard's `AS IDENTITY` keeps its position.
    isGenerated =
      computed ||
      /^(?:rowversion|virtual|ephemeral|invisible|hidden)$/.test(word) ||
      (word === "identity" && p.wordAt(at - 1) !== "as");
    if (isGenerated) definition.generated.push({ name, computed, ...(hides && { hidden: true }) });
  }
}

/** Keeps what a definition says of `table` beyond its columns' names. */
export function noteDefinition(p: Parser, table: TableMention, { computed, comments, tags }: Definition): void {
  noteComputed(p, table, computed);
  if (p.reading.temporaries?.has(table.name)) return;
  for (const [column, text] of comments) describe(p, table.name, column, text);
  for (const [column, tag] of tags) noteTag(p, table.name, column, tag);
}

/** `(id int, name text, PRIMARY KEY (id))` */
export function readDefinition(p: Parser): Definition {
  const definition = emptyDefinition();
  p.expect("(");
  while (!p.is(")")) {
    if (p.take("like")) definition.like.push(readTableName(p));
    else if (!startsConstraint(p)) readColumn(p, definition);
    skipToComma(p);
    if (!p.take(",")) break;
  }
  p.expect(")");
  return definition;
}

/** The columns that Hive's `PARTITIONED BY (day string)` adds. Without a type, one is in the table already. */
export function readPartitionColumns(p: Parser): string[] {
  const columns: string[] = [];
  p.expect("(");
  do {
    if (p.isName() && p.peekKind() === Kind.Word) columns.push(p.name());
    skipToComma(p);
  } while (p.take(","));
  p.expect(")");
  return columns;
}
