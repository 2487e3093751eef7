import type { Namespace } from "./routine.ts";

/** A new catalog has its own default schema. */
export function namespaceAfter(before: Namespace | undefined, use: Namespace): Namespace {
  return {
    catalog: use.catalog ?? before?.catalog,
    schemas: use.schemas ?? (use.catalog ? undefined : before?.schemas),
  };
}

export function qualified(name: string, { catalog, schemas }: Namespace = {}): string {
  const inSchema = schemas?.[0] && !name.includes(".") ? `${schemas[0]}.${name}` : name;
  return catalog && inSchema.split(".").length === 2 ? `${catalog}.${inSchema}` : inSchema;
}
