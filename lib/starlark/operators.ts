import { asInteger } from "../jinja/python/arguments.ts";
import { update } from "../jinja/python/collection-methods.ts";
import { fail } from "../jinja/python/errors.ts";
import { binary, negate } from "../jinja/python/operators.ts";
import { NO_KWARGS, truthy, type Value } from "../jinja/python/values.ts";

const AS_IN_PYTHON = ["+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", "<=", ">", ">=", "in", "not in"] as const;
const ON_BITS = new Map<string, (a: bigint, b: bigint) => bigint>([
  ["|", (a, b) => a | b],
  ["&", (a, b) => a & b],
  ["^", (a, b) => a ^ b],
  ["<<", (a, b) => (b >= 0n && b < 512n ? a << b : fail("the shift is negative or too large"))],
  [">>", (a, b) => (b >= 0n ? a >> b : fail("the shift is negative"))],
]);

export function applyBinary(operator: string, a: Value, b: Value): Value {
  const shared = AS_IN_PYTHON.find((known) => known === operator);
  if (shared) return binary(shared, a, b);
  if (operator === "|" && a instanceof Map && b instanceof Map) {
    return update(update(new Map(), a, NO_KWARGS), b, NO_KWARGS);
  }
  const onBits = ON_BITS.get(operator) ?? fail(`Starlark has no operator '${operator}'`);
  return Number(onBits(BigInt(asInteger(a)), BigInt(asInteger(b))));
}

export function applyUnary(operator: string, value: Value): Value {
  if (operator === "not") return !truthy(value);
  if (operator === "~") return -asInteger(value) - 1;
  return operator === "-" ? negate(value) : negate(negate(value));
}
