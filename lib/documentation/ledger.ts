import * as v from "valibot";
import { attempts } from "../stores/backoff.ts";
import type { ObjectStore } from "../stores/store.ts";
import { type DocumentationHistory, DocumentationHistorySchema } from "./history.ts";
import { type Description, type VersionedDescription, versionsOf, withVersions } from "./versions.ts";

const FORMAT = 1;
const EnvelopeSchema = v.pipe(v.string(), v.parseJson(), v.looseObject({ format: v.number() }));
const StoredSchema = v.object({
  format: v.literal(FORMAT),
  sequence: v.number(),
  ...DocumentationHistorySchema.entries,
});
type Stored = v.InferOutput<typeof StoredSchema>;

/** Where one repository's or folder's versions are kept. */
export interface Ledger {
  store: ObjectStore;
  key: string;
}

interface Recording {
  /** Milliseconds since 1970. */
  time: number;
  commit?: string;
  /** Orders pushes. One that is not above the last recorded is late or repeated, and records nothing. */
  sequence?: number;
}

/** The stored versions cannot be used. They are left as they are, since nothing can rebuild them. */
export class LedgerError extends Error {
  override readonly name = "LedgerError";
}

/** Outside every prefix that `gc` sweeps. */
export function ledgerOf(store: ObjectStore, name: string): Ledger {
  return { store, key: `documentation/${name}` };
}

async function load({ store, key }: Ledger): Promise<Stored & { etag?: string }> {
  const object = await store.get(key);
  if (!object) return { format: FORMAT, sequence: -1, tasks: [] };
  const envelope = v.safeParse(EnvelopeSchema, new TextDecoder().decode(object.bytes));
  if (envelope.success && envelope.output.format > FORMAT) {
    throw new LedgerError(`${key} has format ${envelope.output.format}, from a later release; upgrade Headwater`);
  }
  const stored = v.safeParse(StoredSchema, envelope.output);
  if (!stored.success) throw new LedgerError(`${key} is damaged, and was left as it is; restore it from a backup`);
  return { ...stored.output, etag: object.etag };
}

export async function readHistory(ledger: Ledger): Promise<DocumentationHistory> {
  return { tasks: (await load(ledger)).tasks };
}

/** Records a version for each description whose text is new. Resolves to none for a late or repeated push. */
export async function recordVersions(
  ledger: Ledger,
  descriptions: Description[],
  { time, commit, sequence }: Recording,
): Promise<VersionedDescription[]> {
  for await (const _ of attempts()) {
    const stored = await load(ledger);
    if (sequence !== undefined && sequence <= stored.sequence) return [];
    const versions = versionsOf(descriptions, stored.tasks);
    // A push that changes nothing is written all the same, or an earlier one that comes after it would count as new.
    if (sequence === undefined && versions.every(({ status }) => status === "unchanged")) return versions;
    const tasks = withVersions(stored.tasks, versions, { recordedAt: new Date(time).toISOString(), commit });
    const next: Stored = { format: FORMAT, sequence: sequence ?? stored.sequence, tasks };
    const condition = stored.etag === undefined ? { ifAbsent: true as const } : { ifMatch: stored.etag };
    if (await ledger.store.put(ledger.key, new TextEncoder().encode(JSON.stringify(next)), condition)) return versions;
  }
  throw new LedgerError(`too many writers are changing ${ledger.key}; try again`);
}
