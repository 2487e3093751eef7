import * as v from "valibot";
import { sleep } from "../../lib/stores/backoff.ts";
import type { StoredObject } from "../../lib/stores/store.ts";
import { utf8 } from "../bytes.ts";
import { Problem } from "../problem.ts";
import type { Services } from "../services.ts";

const ATTEMPTS = 40;
const Envelope = v.object({ format: v.number(), value: v.unknown() });

/** A kind of stored JSON. Raise `format` when older releases could misread it. */
interface StoredFormat<Value> {
  format: number;
  schema: v.GenericSchema<unknown, Value>;
}

export interface Versioned<Value> {
  value: Value;
  etag: string;
}

export function encodeStored<Value>({ format }: StoredFormat<Value>, value: Value): Uint8Array {
  return utf8(JSON.stringify({ format, value }));
}

/** Throws on what it cannot read, so that state is never taken for absent and written over. */
export function decodeStored<Value>(kind: StoredFormat<Value>, key: string, bytes: Uint8Array): Value {
  const envelope = v.safeParse(v.pipe(v.string(), v.parseJson(), Envelope), new TextDecoder().decode(bytes));
  if (envelope.success && envelope.output.format > kind.format) {
    throw new Problem(500, `${key} has format ${envelope.output.format}, from a later release; upgrade this server`);
  }
  const content = envelope.success ? v.safeParse(kind.schema, envelope.output.value) : undefined;
  if (!content?.success) throw new Problem(500, `the stored object ${key} is damaged; restore it from a backup`);
  return content.output;
}

function versioned<Value>(kind: StoredFormat<Value>, key: string, object?: StoredObject): Versioned<Value> | undefined {
  return object && { value: decodeStored(kind, key, object.bytes), etag: object.etag };
}

export async function readState<Value>(
  services: Services,
  kind: StoredFormat<Value>,
  key: string,
): Promise<Value | undefined> {
  return versioned(kind, key, await services.objects.get(key))?.value;
}

/**
 * Changes state by a conditional write, and resolves to what is then stored. `change` runs again whenever another
 * writer came first; it returns undefined to leave things as they are, and must not alter what it is given.
 * The first try starts from `seen`, which saves a read, and which the condition on the write makes safe.
 */
export async function updateState<Value>(
  services: Services,
  kind: StoredFormat<Value>,
  key: string,
  change: (current: Value | undefined) => Value | undefined | Promise<Value | undefined>,
  seen?: Versioned<Value>,
): Promise<Value | undefined> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const current = (attempt === 1 ? seen : undefined) ?? versioned(kind, key, await services.objects.get(key));
    const next = await change(current?.value);
    if (next === undefined) return current?.value;
    const condition = current ? { ifMatch: current.etag } : { ifAbsent: true as const };
    if (await services.objects.put(key, encodeStored(kind, next), condition)) return next;
    await sleep(Math.random() * 10 * attempt);
  }
  throw new Problem(503, `too many writers are changing ${key}; try again`);
}
