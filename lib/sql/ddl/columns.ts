import type { TableMention } from "../../model/script.ts";
import { words } from "../keywords.ts";
import { readTableName, skipToComma } from "../names.ts";
import type { Parser } from "../parser.ts";
import { Kind } from "../tokens.ts";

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
        (/^(?:\(|using|clustered|nonclustered|unique)$/.test(p.peek(2)) &&
          !TYPES_WITH_SIZES.has(next) &&
          p.peekKind(3) !== Kind.Number)
      );
    case "period":
    case "watermark":
      return next === "for";
    case "expect":
      return next === "(";
    default:
      return false;
  }
}

export interface Definition {
  columns: string[];
  /** `(LIKE other)` */
  like: TableMention[];
}

/** `(id int, name text, PRIMARY KEY (id))` */
export function readDefinition(p: Parser): Definition {
  const definition: Definition = { columns: [], like: [] };
  p.expect("(");
  while (!p.is(")")) {
    if (p.take("like")) definition.like.push(readTableName(p));
    else if (!startsConstraint(p))
      definition.columns.push(p.kind === Kind.String ? p.string().toLowerCase() : p.name());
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
