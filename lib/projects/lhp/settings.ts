import * as v from "valibot";
import { isMapping, mappingOf, textOf, textsOf } from "../../yaml/mapping.ts";
import { type ProjectFiles, siteAt, startOf } from "./files.ts";
import { matcher, matchesNothing } from "./patterns.ts";

export interface MetadataColumn {
  /** In PySpark. */
  expression: string;
  /** LHP adds only those whose `applies_to` has `view`. */
  onViews: boolean;
}

/** What `lhp.yaml` says. Its tests take paths from the project's root. */
export interface Settings {
  name: string;
  isFlowgroupFile(path: string): boolean;
  isBlueprintFile(path: string): boolean;
  isInstanceFile(path: string): boolean;
  /** The project's own operational metadata columns. */
  metadata: Map<string, MetadataColumn>;
}

const PIPELINES = "pipelines/";
const Patterns = v.nullable(v.array(v.string()));

export function readSettings(files: ProjectFiles): Settings {
  const file = `${files.root}lhp.yaml`;
  const [site = startOf(file)] = files.documents(file);
  if (site.value !== null && !isMapping(site.value)) files.error("LHP-GEN-902", "lhp.yaml must be a mapping", site);
  const included = (key: string, otherwise: string): ((path: string) => boolean) => {
    const list = siteAt(site, key);
    if (!v.is(Patterns, list.value)) files.error("LHP-GEN-902", `${key} must be a list of patterns`, list);
    const patterns = textsOf(list.value);
    for (const pattern of patterns.filter(matchesNothing)) {
      files.warn("HW-LHP-001", `in LHP no file can match "${pattern}"; put a folder or * before a single **`, list);
    }
    return patterns.length ? matcher(patterns) : (path) => path.startsWith(otherwise);
  };
  const isIncluded = included("include", "");
  const columns = Object.entries(mappingOf(siteAt(site, "operational_metadata", "columns").value));
  return {
    name: textOf(siteAt(site, "name").value) ?? "lhp_project",
    isFlowgroupFile: (path) => path.startsWith(PIPELINES) && isIncluded(path.slice(PIPELINES.length)),
    isBlueprintFile: included("blueprint_include", "blueprints/"),
    isInstanceFile: included("instance_include", PIPELINES),
    metadata: new Map(
      columns.map(([name, column]) => {
        const { expression = column, applies_to } = mappingOf(column);
        return [name, { expression: textOf(expression) ?? "", onViews: textsOf(applies_to).includes("view") }];
      }),
    ),
  };
}
