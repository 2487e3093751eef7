import { COLUMN, hashOf, mix, mixWord, PARAMETER, STAR } from "../fingerprint.ts";
import type { Parser } from "../parser.ts";
import { readFunctionCall } from "../routines/functions.ts";
import { useVariable, useVariableOrColumn } from "../scripts/variables.ts";
import { Kind } from "../tokens.ts";
import { startsAttributes } from "./attributes.ts";
import { readCall } from "./calls.ts";
import { readStar } from "./stars.ts";
import { readKeyOf } from "./structure.ts";
import type { Terms } from "./terms.ts";

/** A column, `t.*`, a lambda's parameter, a variable or a call. */
export function readReference(p: Parser, terms: Terms): number {
  const path = [p.name()];
  while (p.word === ".") {
    if (p.isName(1)) {
      p.next();
      path.push(p.name());
    } else if (p.peekKind() === Kind.Variable) {
      path.push(p.peek());
      p.next(2);
    } else if (p.peek() === ".") p.next();
    else if (p.peek() === "*") {
      p.next();
      terms.addStar(readStar(p, path));
      terms.name = "*";
      return STAR;
    } else break;
  }
  if (p.kind === Kind.Variable && p.word.startsWith("@") && p.touches() && !p.syntax.stages) {
    // A function behind a database link: `pkg.f@hq(x)`.
    const first = p.at;
    do p.next(p.is(".") ? 2 : 1);
    while (p.is("."));
    const name = `.${path.join(".")}${p.textFrom(first).toLowerCase()}`;
    return p.is("(") ? readCall(p, terms, name) : hashOf(name);
  }
  if (p.word === "(" && !(p.peek() === "+" && p.peek(2) === ")") && !(p.syntax.attributes && startsAttributes(p)))
    return readQualifiedCall(p, terms, path);
  return addReference(p, terms, path);
}

function addReference(p: Parser, terms: Terms, path: string[]): number {
  const parameter = p.parameters.length > 0 ? p.parameters.lastIndexOf(path[0] ?? "") : -1;
  terms.name = undefined;
  if (parameter >= 0) return mixWord(mix(PARAMETER, parameter), path.slice(1).join("."));
  if (path.length > 1 && /^(?:next|curr)val$/.test(path[path.length - 1] ?? "")) return hashOf(path.join("."));
  if (p.block.variables.size === 0 || (p.queryDepth > 0 && path.length === 1 && variablesNeedColon(p))) {
    return addColumnOrConstant(p, terms, path);
  }
  const mayBeColumn = path.length === 1 && p.queryDepth > 0 && !p.syntax.variablesHideColumns;
  return (
    (mayBeColumn ? useVariableOrColumn(p, terms, path[0] ?? "") : useVariable(p, terms, path)) ??
    addColumnOrConstant(p, terms, path)
  );
}

/** Snowflake's queries write a variable as `:x`, but for a function whose body is one query or expression. */
const variablesNeedColon = ({ syntax, block, reading }: Parser): boolean =>
  syntax.colonVariables && (block.open > 0 || reading.routines.frame?.routine.kind !== "function");

/** PL/pgSQL has these without declaring them. */
const IMPLICIT_VARIABLES =
  /^(?:tg_(?:op|name|when|level|relid|relname|table_name|table_schema|nargs|argv)|sqlerrm|sqlstate)$/;

function addColumnOrConstant(p: Parser, terms: Terms, path: string[]): number {
  if (p.block.open > 0 && IMPLICIT_VARIABLES.test(path[0] ?? "")) return hashOf(path.join("."));
  if (path.length === 1 || !p.syntax.fieldsNeedAlias || namesSource(p, path)) return addColumn(terms, path);
  return readFunctionCall(p, terms, path.join("."), "") ?? hashOf(path.join("."));
}

/** Whether the statement has a table or an alias that could qualify `path`: a name that no dot follows. */
function namesSource(p: Parser, path: string[]): boolean {
  if (p.boundNames === undefined) {
    p.boundNames = new Set(["new", "old"]);
    for (let at = p.statementStart; at < p.tokens.count && (at < p.at || p.wordAt(at) !== ";"); at++)
      if (p.wordAt(at + 1) !== ".") p.boundNames.add(p.nameAt(at));
  }
  return path.slice(0, -1).some((part) => p.boundNames?.has(part));
}

export function addColumn(terms: Terms, path: string[]): number {
  terms.refs.push(path);
  terms.name = path[path.length - 1];
  return COLUMN;
}

/** Methods of T-SQL's XML, spatial and hierarchy types. */
const METHODS =
  /^(?:value|query|exist|nodes|tostring|getlevel|getancestor|isdescendantof|st(?:distance|astext|area|intersects|contains|buffer|length))$/;

/** Teradata's, which take a path. */
const JSON_METHODS = /^jsonextract(?:value|largevalue)?$/;

function holdsTableData({ block: { variables } }: Parser, name: string): boolean {
  const variable = variables.size > 0 ? variables.get(name) : undefined;
  return variable !== undefined && (variable.holders.length > 0 || variable.hasFields === true);
}

/** Whether the call of `name` after the dotted `path` is on a value, and not in a schema or a package. */
function isMethodOf(p: Parser, path: string[], name: string): boolean {
  const [head = ""] = path;
  if (p.syntax.methodCalls) return !/^(?:main|pg_catalog)$/.test(head);
  if (METHODS.test(name) || (p.syntax.attributes && JSON_METHODS.test(name))) return true;
  if (!p.syntax.fieldsNeedAlias && !p.syntax.attributes) return false;
  // `rows.exists(i)` and its kin say nothing of the values.
  if (holdsTableData(p, head)) return !/^(?:exists|next|prior|count|first|last)$/.test(name);
  // `sales.util.f(x)` may be a package's function although a source is called `sales`.
  const looksLikeMethod = p.peek() === ")" || /^(?:get\w+|extract|existsnode|transform)$/.test(name);
  return looksLikeMethod && p.queryDepth > 0 && path.length > 1 && namesSource(p, [head, name]);
}

/** PL/SQL's `rows(i).amount`. */
function readElement(p: Parser, terms: Terms, name: string): number {
  p.skipParentheses();
  return useVariable(p, terms, p.take(".") ? [name, p.name()] : [name]) ?? hashOf(name);
}

function readQualifiedCall(p: Parser, terms: Terms, path: string[]): number {
  const name = path.pop() ?? "";
  if (path.length === 0) {
    return holdsTableData(p, name)
      ? readElement(p, terms, name)
      : (readFunctionCall(p, terms, name, name) ?? readCall(p, terms, name));
  }
  const own = readFunctionCall(p, terms, `${path.join(".")}.${name}`, `.${name}`);
  if (own !== undefined) return mix(hashOf(path.join(".")), own);
  const isMethod = isMethodOf(p, path, name);
  const receiver = isMethod ? addReference(p, terms, path) : hashOf(path.join("."));
  if (receiver === COLUMN && JSON_METHODS.test(name) && p.peek(2) === ")")
    readKeyOf(p, terms, [{ ref: terms.refs.length - 1, into: undefined, intact: true }], p.at + 1);
  // `SAFE.DATE_TRUNC` is the built-in function, and `udf.date_trunc` is not.
  const isBuiltIn = isMethod || path[0] === "safe" || path[0] === "pg_catalog";
  return mix(receiver, readCall(p, terms, isBuiltIn ? name : `.${name}`));
}
