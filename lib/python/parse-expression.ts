import { unescaped } from "./escapes.ts";
import type { Argument, Generator, Interpolation, Node, NodeShape, Parameter, Span } from "./syntax.ts";
import { type Branch, childOf, splitAt } from "./tree.ts";

const NOWHERE: Span = { line: 1, from: 0, to: 0 };

export function nodeAt({ line, from, to }: Span, shape: NodeShape): Node {
  return Object.assign(shape, { line, from, to });
}

export function expression(branch: Branch | undefined): Node {
  if (!branch) return nodeAt(NOWHERE, { is: "other" });
  const { children } = branch;
  if (branch.type === "ParenthesizedExpression") return item(children.slice(1, -1));
  if (branch.type === "AwaitExpression") return expression(children[1]);
  if (isLogical(branch)) return logical(logicalTerms(branch), "or");
  const node = nodeAt(branch, shapeOf(branch));
  // In a chain over many lines, each call is on the line of its own method.
  if (node.is === "attribute") node.line = children.at(-1)?.line ?? node.line;
  if (node.is === "call") node.line = node.callee.line;
  return node;
}

function isLogical({ type, children }: Branch): boolean {
  if (type === "UnaryExpression") return children[0]?.type === "not";
  return type === "BinaryExpression" && (children[1]?.type === "and" || children[1]?.type === "or");
}

function logicalTerms(branch: Branch): Branch[] {
  return isLogical(branch) ? branch.children.flatMap(logicalTerms) : [branch];
}

/** Lezer reads `not a and b` as `not (a and b)`, so these operators are grouped again from their terms. */
function logical(terms: Branch[], operator: "or" | "and" | "not"): Node {
  const [first] = terms;
  if (operator === "not") {
    if (first?.type !== "not") return expression(first);
    const of = logical(terms.slice(1), operator);
    return nodeAt({ ...first, to: of.to }, { is: "unary", operator, of });
  }
  return splitAt(terms, operator)
    .map((run) => logical(run, operator === "or" ? "and" : "not"))
    .reduce((left, right) =>
      nodeAt({ line: left.line, from: left.from, to: right.to }, { is: "binary", operator, left, right }),
    );
}

function shapeOf(branch: Branch): NodeShape {
  const { children, text } = branch;
  const [first, second, third] = children;
  const inner = children.slice(1, -1);
  switch (branch.type) {
    case "VariableName":
      return { is: "name", name: text };
    case "Number": {
      const value = Number(text.replaceAll("_", ""));
      return Number.isFinite(value) ? { is: "literal", value } : { is: "other" };
    }
    case "Boolean":
      return { is: "literal", value: text === "True" };
    case "None":
      return { is: "literal", value: null };
    case "String":
    case "FormatString":
    case "ContinuedString": {
      const parts = (branch.type === "ContinuedString" ? children : [branch]).flatMap(stringParts);
      return parts.every((part) => typeof part === "string")
        ? { is: "literal", value: parts.join("") }
        : { is: "template", parts };
    }
    case "MemberExpression":
      if (second?.type === "Subscript") return subscript(expression(first), second.children.slice(1, -1));
      return third ? { is: "attribute", of: expression(first), name: third.text } : shapeOf(first ?? branch);
    case "CallExpression":
      return { is: "call", callee: expression(first), args: argumentsOf(second) };
    case "BinaryExpression": {
      const operator = inner.map((word) => word.text).join(" ");
      return { is: "binary", operator, left: expression(first), right: expression(children.at(-1)) };
    }
    case "UnaryExpression":
      return { is: "unary", operator: first?.text ?? "", of: expression(second) };
    case "ConditionalExpression":
      return { is: "conditional", yes: expression(first), test: expression(third), no: expression(children[4]) };
    case "NamedExpression":
      return { is: "walrus", target: expression(first), value: expression(third) };
    case "TupleExpression":
      return { is: "list", items: splitAt(inner, ",").map(item), tuple: true };
    case "ArrayExpression":
      return { is: "list", items: splitAt(inner, ",").map(item) };
    case "SetExpression":
      return { is: "list", items: splitAt(inner, ",").map(item), set: true };
    case "DictionaryExpression":
      return { is: "dict", entries: splitAt(inner, ",").map(entry) };
    case "ComprehensionExpression":
    case "ArrayComprehensionExpression":
    case "DictionaryComprehensionExpression":
      return comprehension(inner);
    case "SetComprehensionExpression":
      return { ...comprehension(inner), set: true };
    case "YieldExpression":
    case "YieldStatement":
      if (second?.type !== "from") return { is: "yield", of: expressions(children.slice(1)) };
      return { is: "yield", of: nodeAt(branch, { is: "spread", of: expression(third) }) };
    case "LambdaExpression": {
      const value = expression(children.at(-1));
      const parameters = parametersOf(childOf(branch, "ParamList"));
      return { is: "lambda", name: "", parameters, body: [{ is: "return", value }] };
    }
    default:
      return { is: "other" };
  }
}

function item([first, second]: Branch[]): Node {
  return first?.type === "*" ? nodeAt(first, { is: "spread", of: expression(second) }) : expression(first);
}

function entry(run: Branch[]): [Node | null, Node] {
  return [run[0]?.type === "**" ? null : expression(run[0]), expression(run.at(-1))];
}

/** `a`, or the tuple `a, b`. */
export function expressions(branches: Branch[]): Node {
  const [first] = branches;
  if (!first || !branches.some((branch) => branch.type === ",")) return item(branches);
  const span = { line: first.line, from: first.from, to: branches.at(-1)?.to ?? first.to };
  return nodeAt(span, { is: "list", items: splitAt(branches, ",").map(item), tuple: true });
}

function subscript(of: Node, keys: Branch[]): NodeShape {
  if (keys.length !== 1 || keys[0]?.type !== "Slice") return { is: "index", of, key: expressions(keys) };
  const bounds: (Node | null)[] = [null];
  for (const child of keys[0].children) {
    if (child.type === ":") bounds.push(null);
    else bounds[bounds.length - 1] = expression(child);
  }
  return { is: "slice", of, bounds };
}

function comprehension(branches: Branch[]): Extract<NodeShape, { is: "comprehension" }> {
  const [head = [], ...loops] = splitAt(
    branches.filter((branch) => branch.type !== "async"),
    "for",
  );
  const generators = loops.flatMap((loop): Generator[] => {
    const [target = [], rest = []] = splitAt(loop, "in");
    const [source, ...tests] = splitAt(rest, "if").map(item);
    const first = { target: expressions(target), source: source ?? expression(undefined) };
    return [first, ...tests.map((test) => ({ test }))];
  });
  if (head[1]?.type !== ":") return { is: "comprehension", value: item(head), generators };
  return { is: "comprehension", key: expression(head[0]), value: expression(head[2]), generators };
}

export function argumentsOf(list: Branch | undefined): Argument[] {
  const inner = list?.children.slice(1, -1) ?? [];
  if (list && childOf(list, "for")) return [{ value: nodeAt(list, comprehension(inner)) }];
  return splitAt(inner, ",").map(([first, second, third]): Argument => {
    if (first && second?.text === ":=")
      return { value: nodeAt(first, { is: "walrus", target: expression(first), value: expression(third) }) };
    return first && second ? { name: first.text, value: expression(third ?? second) } : { value: expression(first) };
  });
}

export function parametersOf(list: Branch | undefined): Parameter[] {
  const inner = list?.children.filter(({ type }) => type !== "(" && type !== ")") ?? [];
  return splitAt(inner, ",").flatMap((run): Parameter[] => {
    const rest = run[0]?.type === "*" || run[0]?.type === "**" ? run[0].type : undefined;
    const name = run[rest ? 1 : 0];
    if (name?.type !== "VariableName") return [];
    const parameter: Parameter = { name: name.text };
    const annotation = run.find(({ type }) => type === "TypeDef");
    if (rest) parameter.rest = rest;
    if (annotation) parameter.annotation = annotation.text;
    if (run.at(-2)?.type === "AssignOp") parameter.default = expression(run.at(-1));
    return [parameter];
  });
}

function stringParts(branch: Branch): (string | Interpolation)[] {
  const [opening = "", prefix = "", quote = ""] = /^([a-z]*)('''|"""|'|")/i.exec(branch.text) ?? [];
  const piece = (from: number, to: number): string => {
    const written = branch.text.slice(from - branch.from, to - branch.from);
    const text = branch.type === "FormatString" ? written.replace(/([{}])\1/g, "$1") : written;
    return /r/i.test(prefix) ? text : unescaped(text);
  };
  const parts: (string | Interpolation)[] = [];
  let position = branch.from + opening.length;
  for (const field of branch.children.filter(({ type }) => type === "FormatReplacement")) {
    const inner = field.children.slice(1, -1);
    const suffixes = inner.filter(({ type }) => /^Format(SelfDoc|Conversion|Spec)$/.test(type));
    const value = expressions(inner.slice(0, inner.length - suffixes.length));
    const format = suffixes.map(({ text }) => text).join("");
    parts.push(piece(position, field.from), format ? { value, format } : { value });
    position = field.to;
  }
  parts.push(piece(position, branch.to - quote.length));
  return parts;
}
