import type { LocalDiagnostic } from "../../model/diagnostic.ts";
import { DIALECTS, type Dialect } from "../../model/options.ts";
import type { Reader } from "../../readers/reader.ts";
import { yamlReader } from "../../readers/yaml.ts";
import { mappingOf, textOf } from "../../yaml/mapping.ts";
import type { Package } from "./settings.ts";

/** Stand for a target's schema and database where no profile names them. They never reach a table's name. */
export const NO_SCHEMA = "__schema__";
export const NO_DATABASE = "__database__";

export interface Output {
  name: string;
  type?: string;
  database?: string;
  schema?: string;
}

export interface Profiles {
  profiles: { name: string; target?: string; outputs: Output[] }[];
  diagnostics: LocalDiagnostic[];
}

/** Keeps only names, so that no password or key gets into a record. */
export const profilesReader: Reader<Profiles> = {
  name: "dbt-profiles",
  async read(text, dialect) {
    const { documents, diagnostics } = await yamlReader.read(text, dialect);
    const profiles = Object.entries(mappingOf(documents[0]?.value)).map(([name, profile]) => ({
      name,
      target: textOf(mappingOf(profile).target),
      outputs: Object.entries(mappingOf(mappingOf(profile).outputs)).map(([target, value]): Output => {
        const { type, database, dbname, project, catalog, schema, dataset } = mappingOf(value);
        return {
          name: target,
          type: textOf(type),
          database: textOf(database ?? dbname ?? project ?? catalog),
          schema: textOf(schema ?? dataset),
        };
      }),
    }));
    return { profiles, diagnostics };
  },
};

/** The one beside dbt_project.yml, or else the project's only one. */
export function profilesFile({ root, paths }: Package): string | undefined {
  const found = paths.filter((path) => /(^|\/)profiles\.yml$/.test(path));
  return found.length === 1 ? found[0] : found.find((path) => path === `${root}profiles.yml`);
}

const ADAPTER_DIALECTS = new Map<string, Dialect>([
  ["sqlserver", "tsql"],
  ["fabric", "tsql"],
  ["synapse", "tsql"],
  ["presto", "trino"],
  ["glue", "spark"],
  ["fabricspark", "spark"],
  ["materialize", "postgres"],
  ["greenplum", "postgres"],
  ["risingwave", "postgres"],
]);

export function dialectOfAdapter(type: string | undefined): Dialect | undefined {
  return ADAPTER_DIALECTS.get(type ?? "") ?? DIALECTS.find((dialect) => dialect === type);
}

export function adapterOfDialect(dialect: Dialect | undefined): string | undefined {
  return dialect === "tsql" ? "sqlserver" : dialect === "generic" ? undefined : dialect;
}

/** The prefixes of macros written for an adapter, nearest first. */
export function dispatchPrefixes(type: string | undefined): string[] {
  // dbt's default macros are PostgreSQL's, so with no adapter its macros are the next best.
  if (type === undefined) return ["default", "postgres"];
  const parent = new Map([
    ["redshift", "postgres"],
    ["databricks", "spark"],
    ["synapse", "fabric"],
    ["sqlserver", "fabric"],
  ]).get(type);
  return parent ? [type, parent, "default"] : [type, "default"];
}

export interface Target {
  name: string;
  /** The adapter, where the profile or the options tell it. */
  type: string | undefined;
  database: string;
  schema: string;
}

/** `__database__.__schema___marts.orders` is `marts.orders`. */
export function withoutStandIns(name: string): string {
  const parts = name.split(".").map((part) => part.replace(/__(?:schema|database)___?|_?__(?:schema|database)__/, ""));
  // A database means nothing without a schema.
  return parts.slice(parts.lastIndexOf("") + 1).join(".");
}
