import type { Template } from "../../jinja/compile.ts";
import type { TemplateError } from "../../jinja/python/errors.ts";
import type { Mapping } from "../../yaml/mapping.ts";
import type { RelationName } from "./relation.ts";
import type { Package } from "./settings.ts";

/** One call of `ref()` or `source()`. */
export interface Reference {
  kind: "ref" | "source";
  /** A ref's package, or the name of a source. */
  scope: string | undefined;
  name: string;
  version: string | undefined;
  line: number;
}

/** A model, seed, snapshot, source table, exposure or project hook. */
export interface Node {
  kind: "model" | "seed" | "snapshot" | "source" | "exposure" | "operation";
  name: string;
  /** The source that a source table belongs to. */
  source?: string;
  version?: string;
  isLatest?: boolean;
  package: Package;
  /** Package, folders and name: the path by which dbt_project.yml configures it. */
  fqn: string[];
  file: string;
  line: number;
  /** Its template, or its Python, which starts on `line`. */
  code?: string;
  template?: Template;
  /** Its entry in a properties file. */
  properties: Mapping;
  describedAt?: { file: string; line: number };
  // Parsing fills in the rest.
  config: Mapping;
  relation: RelationName;
  references: Reference[];
  /** Those written in a template that the first pass could not finish. */
  possibleReferences?: Reference[];
  /** Why it cannot be rendered at all. */
  failure?: TemplateError;
  isCatalogued?: boolean;
}

export function uniqueId({ kind, package: owner, source, name, version }: Node): string {
  return [kind, owner.name, source, name, version && `v${version}`].filter(Boolean).join(".");
}

export const isPython = ({ file }: Node): boolean => file.endsWith(".py");
