import { unknownName } from "../../model/errors.ts";
import type { Json } from "../../model/task.ts";
import { isMapping, type Mapping, mappingOf, textOf } from "../../yaml/mapping.ts";
import { type ProjectFiles, type Site, siteAt } from "./files.ts";
import { canonical, writtenName } from "./namespace.ts";

type ActionType = "load" | "transform" | "write" | "test";

/** An action with every layer applied. */
export interface Action {
  name: string;
  type: ActionType;
  /** The sub-type, or undefined for one that LHP does not have. */
  kind: string | undefined;
  fields: Mapping;
  /** The canonical names of the view and the table that it makes. */
  view: string | undefined;
  table: string | undefined;
  /** The valid entries of `depends_on`. */
  dependsOn: string[];
  site: Site;
}

const KINDS: Record<ActionType, string[]> = {
  load: ["cloudfiles", "delta", "sql", "python", "jdbc", "kafka", "custom_datasource"],
  transform: ["sql", "python", "temp_table", "data_quality", "schema"],
  write: ["streaming_table", "materialized_view", "sink"],
  test: [
    ...["row_count", "uniqueness", "completeness", "range", "custom_expectations"],
    ...["referential_integrity", "schema_match", "all_lookups_found", "custom_sql"],
  ],
};
const TYPES = Object.keys(KINDS);

/** A field, what it must be, and the test of that. A schema library would cost more than all else on a large project. */
export type Shape = [key: string, expected: string, test: (value: Json) => boolean];

export const isText = (value: Json): boolean => textOf(value) !== undefined;

const ACTION_SHAPES: Shape[] = [
  ["target", "the name of a view", isText],
  ["source", "a name, a list of names or a mapping", (value) => typeof value !== "boolean"],
  ["write_target", "a mapping", isMapping],
  ["sql", "text", isText],
  ["sql_path", "a path", isText],
  ["depends_on", "a list of table names", Array.isArray],
];

/** Reports each field that is there and of the wrong type. An empty one is not there: templates leave those. */
export function checkShapes(files: ProjectFiles, shapes: Shape[], fields: Mapping, site: Site): void {
  for (const shape of shapes) {
    const value = fields[shape[0]];
    if (value == null || value === "" || shape[2](value)) continue;
    files.error("LHP-GEN-902", `${shape[0]} must be ${shape[1]}`, siteAt(site, shape[0]));
  }
}

export function checkedAction(files: ProjectFiles, fields: Mapping, site: Site): Action | undefined {
  const name = textOf(fields.name);
  if (name === undefined) return files.error("LHP-GEN-902", "an action needs a name", site);
  const { type } = fields;
  if (!isActionType(type)) {
    const cause = type == null ? "needs a type" : `has an ${unknownName("type", String(type), TYPES)}`;
    return files.error("LHP-ACT-001", `action ${name} ${cause} (one of ${TYPES.join(", ")})`, siteAt(site, "type"));
  }
  checkShapes(files, ACTION_SHAPES, fields, site);
  const written = kindOf(type, fields);
  const kind = KINDS[type].includes(written ?? "") ? written : undefined;
  if (!kind) {
    const cause =
      written === undefined ? "names no sub-type" : `has an ${unknownName("sub-type", written, KINDS[type])}`;
    files.error("LHP-ACT-001", `${type} ${name} ${cause} (one of ${KINDS[type].join(", ")})`, site);
  }
  const target = textOf(fields.target);
  const filled = writtenName(fields);
  const view = target && canonical(target);
  const table = filled && canonical(filled);
  return { name, type, kind, fields, view, table, dependsOn: declaredReads(files, fields, site), site };
}

function isActionType(type: Json | undefined): type is ActionType {
  return typeof type === "string" && TYPES.includes(type);
}

function kindOf(type: ActionType, fields: Mapping): string | undefined {
  switch (type) {
    case "load":
      return typeof fields.source === "string" ? "sql" : textOf(mappingOf(fields.source).type);
    case "transform":
      return textOf(fields.transform_type);
    case "write":
      return isMapping(fields.write_target) ? (textOf(fields.write_target.type) ?? "streaming_table") : undefined;
    case "test":
      return textOf(fields.test_type) ?? "row_count";
  }
}

function declaredReads(files: ProjectFiles, { depends_on: entries }: Mapping, site: Site): string[] {
  if (!Array.isArray(entries)) return [];
  return entries.flatMap((entry, index) => {
    const parts = typeof entry === "string" ? entry.split(".") : [""];
    if (parts.length <= 3 && parts.every((part) => part.trim())) return String(entry);
    const message = `depends_on entry ${JSON.stringify(entry)} must be a name of one to three parts, as catalog.schema.table`;
    return files.error("LHP-VAL-063", message, siteAt(site, "depends_on", index)) ?? [];
  });
}
