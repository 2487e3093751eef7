import type { Clause, Cte, IndirectUse, Projection, Query, Select, Source } from "../../model/query.ts";
import { Unreadable } from "../cursor.ts";
import { readExpression } from "../expressions/expression.ts";
import { Terms } from "../expressions/terms.ts";
import { readSortItems } from "../expressions/windows.ts";
import { COLUMN, hashOf, mix, mixWord } from "../fingerprint.ts";
import { AFTER_OUTPUT, AFTER_TABLE, CONSTANTS, DATE_PARTS, RESERVED, words } from "../keywords.ts";
import { addClause, addPrint, querySource, selectOf, tableSource } from "../lowering.ts";
import type { Parser } from "../parser.ts";
import { readQueryTail } from "../queries/clauses.ts";
import { listOf, type Node, nameIn, nodeOf, only, refuse } from "./nodes.ts";

const LITERALS = words("number bigint bool null string single_quote_string natural_string");
const CLAUSE_WORDS = words("from where group having order limit union intersect except ) ;");
const JOINS = /^(?:inner )?(|left|right|full|cross)(?: outer)? ?join$/;

/** The tokens from `first` up to `end`. */
interface Span {
  first: number;
  end: number;
}

/**
 * Lowers one tree. The tree has no positions, so it is walked in the order of the text, and each select takes its
 * spans from the next SELECT among our tokens. Fingerprints come from those spans, so both readers give the same.
 */
export class Adapter {
  private readonly p: Parser;
  private readonly selects: number[];

  constructor(p: Parser, selects: number[]) {
    this.p = p;
    this.selects = selects;
  }

  whole(tree: unknown): Query {
    const [first, second] = Array.isArray(tree) ? tree : [tree];
    const query = this.query(first);
    return second === undefined && this.selects.length === 0 ? query : refuse();
  }

  private query(tree: unknown): Query {
    let node = nodeOf(tree);
    if (node.ast) node = nodeOf(only(node, "ast").ast);
    const ctes = listOf(node.with).map((cte) => this.cte(cte));
    let query: Query = this.select(node);
    if (node._next) {
      query = { kind: "set", branches: [query] };
      while (node._next) {
        const [operator = "", quantifier] = nameIn(node.set_op).split(" ");
        addPrint(query, quantifier === "all" ? mixWord(mixWord(0, operator), "all") : mixWord(0, operator));

        node = nodeOf(node._next);
        // The grammars hang a union's ORDER BY and LIMIT on its last branch.
        only({ orderby: node.orderby, limit: node.limit, with: node.with });
        query.branches.push(this.select(node));
      }
    }
    if (ctes.length > 0) query.ctes = ctes;
    return query;
  }

  private cte(tree: unknown): Cte {
    const { name, stmt, columns } = only(tree, "name", "stmt", "columns");
    const names = listOf(columns).map(nameIn);
    return { name: nameIn(name), ...(names.length > 0 && { columns: names }), query: this.query(stmt) };
  }

  private select(tree: Node): Select {
    const { p } = this;
    const node = only(tree, ...words("with distinct columns from where groupby having orderby limit _next set_op"));
    const spans = this.clauseSpans(this.selects.shift() ?? refuse());
    const span = (word: string): Span => spans.get(word) ?? refuse();
    const select = selectOf([], []);
    const items = span("select");
    if (p.wordAt(items.first) === "distinct") addPrint(select, hashOf("distinct"));
    if (/^(?:distinct|all)$/.test(p.wordAt(items.first))) items.first++;
    if (typeof node.distinct === "object") only(node.distinct ?? {});
    select.outputs = this.zip(node.columns, items, ",").map(([item, at]) => this.output(item, at));
    if (spans.has("from"))
      for (const [item, at] of this.zip(node.from, span("from"), ", join")) this.source(item, at, select);
    if (spans.has("where")) addClause(select, this.clause("filter", [node.where], span("where")));
    if (spans.has("group"))
      addClause(select, this.clause("group", listOf(only(node.groupby, "columns").columns), span("group")));
    if (spans.has("having"))
      addClause(select, { ...this.clause("filter", [node.having], span("having")), afterOutputs: true });
    if (spans.has("order")) {
      const keys = listOf(node.orderby).map((key) => only(key, "expr", "nulls").expr);
      addClause(select, this.clause("sort", keys, span("order")));
    }
    if (spans.has("limit")) {
      p.moveTo(span("limit").first - 1);
      readQueryTail(p, select);
    } else only({ limit: node.limit });
    return select;
  }

  private clauseSpans(selectAt: number): Map<string, Span> {
    const { p } = this;
    const spans = new Map<string, Span>();
    let at = selectAt;
    while (/^(?:select|from|where|group|having|order|limit)$/.test(p.wordAt(at))) {
      const word = p.wordAt(at);
      const first = at + (p.wordAt(at + 1) === "by" ? 2 : 1);
      for (at = first; at < p.tokens.count - 1 && !CLAUSE_WORDS.has(p.wordAt(at)); ) at = p.after(at);
      if (spans.has(word)) refuse();
      spans.set(word, { first, end: at });
    }
    return spans;
  }

  /** Pairs a list's nodes with the parts of its span. */
  private zip(list: unknown, { first, end }: Span, separators: string): [unknown, Span][] {
    const parts: Span[] = [];
    const splitAt = words(separators);
    for (let start = first, at = first; at <= end; at = this.p.after(at)) {
      if (at < end && !splitAt.has(this.p.wordAt(at))) continue;
      parts.push({ first: start, end: at });
      start = at + 1;
    }
    const nodes = listOf(list);
    return nodes.length === parts.length ? parts.map((part, index) => [nodes[index], part]) : refuse();
  }

  private output(tree: unknown, { first, end }: Span): Projection {
    const { p } = this;
    const { expr, as } = only(tree, "expr", "as");
    const line = p.tokens.lines[first] ?? 1;
    if (p.wordAt(end - 1) === "*") {
      const { table } = only(expr, "table", "column");
      return table ? { star: true, line, of: [nameIn(table)] } : { star: true, line };
    }
    const name = as ? aliasIn(as, AFTER_OUTPUT) : undefined;
    const valueEnd = name === undefined ? end : end - (p.wordAt(end - 2) === "as" ? 2 : 1);
    const terms = this.termsOf([expr], first);
    const print = this.printOf({ first, end: valueEnd }, readExpression);
    let inner = nodeOf(expr);
    while (inner.type === "cast") inner = nodeOf(inner.expr);
    if (inner.type === "column_ref") terms.name = terms.refs[0]?.at(-1);
    if ((print === COLUMN) !== (nodeOf(expr).type === "column_ref")) refuse();
    p.moveTo(valueEnd);
    const output = terms.output(p, print);
    return name === undefined ? output : { ...output, name };
  }

  private source(tree: unknown, { first, end }: Span, select: Select): void {
    const { p } = this;
    const node = only(tree, "db", "schema", "table", "expr", "as", "join", "on", "using");
    const line = p.tokens.lines[first] ?? 1;
    const name = node.expr ? "" : [node.db, node.schema, node.table ?? refuse()].filter(Boolean).map(nameIn).join(".");
    if (/dual$|dummy1$|[@#]/.test(name) || RESERVED.has(name)) refuse();
    const source: Source = node.expr ? querySource(this.query(node.expr), line) : tableSource({ name, line });
    if (node.as) source.alias = aliasIn(node.as, AFTER_TABLE);
    // Which sources USING sees after a comma depends on the dialect.
    if (node.using && select.from.length > 1) refuse();
    if (node.using) source.using = listOf(node.using).map(nameIn);
    if (node.join) {
      const kind = JOINS.exec(nameIn(node.join))?.[1] ?? refuse();
      addPrint(select, mix(select.from.length, mixWord(hashOf("join"), kind)));
    }
    select.from.push(source);
    if (!node.on) return;
    let on = first;
    while (on < end && p.wordAt(on) !== "on") on = p.after(on);
    let last = end;
    while (/^(?:inner|left|right|full|cross|outer)$/.test(p.wordAt(last - 1))) last--;
    addClause(select, this.clause("join", [node.on], { first: on + 1, end: last }));
  }

  private clause(use: IndirectUse, trees: unknown[], span: Span): Clause {
    const isList = use === "group" || use === "sort";
    const clause = this.termsOf(trees, span.first).clause(
      use,
      this.printOf(span, isList ? readSortItems : readExpression),
    );
    const ordinals = trees
      .map(nodeOf)
      .flatMap((node) => (isList && node.type === "number" ? [Number(node.value)] : []));
    return ordinals.length > 0 ? { ...clause, ordinals } : clause;
  }

  /** Where our reader refuses the span, its tokens are hashed as they are. */
  private printOf({ first, end }: Span, read: (p: Parser, terms: Terms) => number): number {
    const { p } = this;
    p.moveTo(first);
    try {
      const print = read(p, new Terms(p));
      if (p.at === end) return print;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
    }
    let print = 0;
    for (p.moveTo(first); p.at < end; ) print = mix(print, p.takePrint());
    return print;
  }

  private termsOf(trees: unknown[], first: number): Terms {
    this.p.moveTo(first);
    const terms = new Terms(this.p);
    for (const tree of trees) this.collect(tree, terms, false);
    return terms;
  }

  private collect(tree: unknown, terms: Terms, isArgument: boolean): void {
    const node = nodeOf(tree);
    const type = String(node.type);
    if (node.ast) terms.addSubquery(this.query(node));
    else if (type === "column_ref") terms.refs.push(this.columnPath(node, isArgument));
    else if (LITERALS.has(type) || (type === "double_quote_string" && this.p.syntax.doubleQuotedStrings))
      only(node, "value");
    else if (isExists(node)) {
      const [subquery] = node.expr ? [node.expr] : listOf(nodeOf(node.args).value);
      terms.exists = [...(terms.exists ?? []), this.query(subquery)];
    } else for (const child of childrenOf(node)) this.collect(child, terms, type === "function");
  }

  /** The grammars take some keywords for columns. */
  private columnPath(node: Node, isArgument: boolean): string[] {
    const { db, schema, table, column } = only(node, "db", "schema", "table", "column");
    const name = nameIn(column);
    const isKeyword = CONSTANTS.has(name) || RESERVED.has(name) || this.p.syntax.constants.has(name);
    if (name === "*" || isKeyword || (isArgument && DATE_PARTS.has(name)) || /val$|^current$/.test(name)) refuse();
    return [...[db, schema, table].filter(Boolean).map(nameIn), name];
  }
}

function aliasIn(tree: unknown, keywords: ReadonlySet<string>): string {
  const alias = nameIn(tree);
  return keywords.has(alias) || RESERVED.has(alias) || (DATE_PARTS.has(alias) && alias.length > 2) || /[ (]/.test(alias)
    ? refuse()
    : alias;
}

function functionName(node: Node): string {
  return listOf(only(node.name, "name").name).map(nameIn).join(".");
}

function isExists(node: Node): boolean {
  return node.type === "function"
    ? functionName(node) === "exists"
    : node.operator === "NOT EXISTS" || node.operator === "EXISTS";
}

/** The operands of a node, in the order of the text. */
function childrenOf(node: Node): unknown[] {
  switch (node.type) {
    case "binary_expr":
      return String(node.operator).startsWith("->")
        ? refuse()
        : [only(node, "operator", "left", "right").left, node.right];
    case "unary_expr":
      return [only(node, "operator", "expr").expr];
    case "expr_list":
      return listOf(only(node, "value").value);
    case "cast":
      return [only(node, "keyword", "expr", "symbol", "target").expr];
    case "case":
      return [only(node, "expr", "args").expr, ...listOf(node.args)].filter(Boolean);
    case "when":
    case "else":
      return [only(node, "cond", "result").cond, node.result].filter(Boolean);
    case "function":
      if (/^(?:convert|get_format|values?|identifier|columns|normalize|rollup|cube)$/.test(functionName(node)))
        refuse();
      return only(node, "name", "args").args ? listOf(only(node.args, "value").value) : [];
    case "aggr_func": {
      const { expr } = only(only(node, "name", "args").args, "expr", "distinct");
      return nodeOf(expr).type === "star" && nameIn(node.name) === "count" ? [] : [expr];
    }
    default:
      return refuse();
  }
}
