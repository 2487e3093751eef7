import * as v from "valibot";
import { countLineBreaks } from "../../csv/table.ts";
import type { LocalDiagnostic } from "../../model/diagnostic.ts";
import { unknownName } from "../../model/errors.ts";
import { lineAt, type YamlDocument, yamlReader } from "../../readers/yaml.ts";

export const MATERIALIZATIONS = ["table", "view", "incremental"] as const;

const Scalar = v.pipe(v.union([v.string(), v.number(), v.boolean()], "must be text"), v.transform(String));
const Fields = {
  name: v.nullish(Scalar),
  description: v.nullish(Scalar),
  materialized: v.nullish(v.picklist(MATERIALIZATIONS, `must be one of ${MATERIALIZATIONS.join(", ")}`)),
  unique_key: v.nullish(v.union([Scalar, v.array(Scalar)], "must be a column's name")),
  owner: v.nullish(Scalar),
  schema: v.nullish(Scalar),
  tags: v.nullish(v.array(Scalar, "must be a list")),
  tests: v.nullish(v.array(v.unknown(), "must be a list")),
  meta: v.nullish(v.record(v.string(), v.unknown(), "must be a mapping")),
};
const FrontmatterSchema = v.strictObject(Fields, (issue) =>
  issue.expected === "never" ? unknownName("field", String(issue.input), Object.keys(Fields)) : "it must be a mapping",
);
export type Frontmatter = v.InferOutput<typeof FrontmatterSchema>;

const DependencySchema = v.union([
  v.pipe(
    v.string(),
    v.transform((name) => ({ name, owner: undefined })),
  ),
  v.object({ name: v.string(), owner: v.nullish(Scalar) }),
  v.pipe(
    v.object({ model: v.string(), team: v.nullish(Scalar) }),
    v.transform(({ model, team }) => ({ name: model, owner: team })),
  ),
]);

/** An entry of `meta.external_dependencies` or `meta.cross_domain_dependencies`. */
export interface DeclaredDependency {
  name: string;
  owner?: string;
}

interface Heading {
  /** Absent where it is refused, which leaves the model out. */
  frontmatter?: Frontmatter;
  dependencies: DeclaredDependency[];
  /** The file with its frontmatter blanked, so that lines keep their numbers. */
  body: string;
  diagnostics: LocalDiagnostic[];
}

export async function splitFrontmatter(text: string): Promise<Heading> {
  const opening = /^\s*\/\*---[ \t]*\n/.exec(text)?.[0];
  if (!opening) return { frontmatter: {}, dependencies: [], body: text, diagnostics: [] };
  const linesBefore = countLineBreaks(opening);
  const end = text.indexOf("---*/", opening.length);
  if (end < 0) return refusal("it is not closed with ---*/", linesBefore);

  const yaml = await yamlReader.read("\n".repeat(linesBefore) + text.slice(opening.length, end), "generic");
  const damage = yaml.diagnostics.find(({ severity }) => severity === "error");
  if (damage) return refusal(damage.message, damage.line);
  const document = yaml.documents[0] ?? { value: null, lines: linesBefore };
  const parsed = v.safeParse(FrontmatterSchema, document.value ?? {});
  if (!parsed.success) {
    const [issue] = parsed.issues;
    const path = v.getDotPath(issue);
    const subject = path && issue.expected !== "never" ? `${path} ` : "";
    return refusal(subject + issue.message, lineAt(document, path?.split(".") ?? []));
  }
  const body = "\n".repeat(countLineBreaks(text.slice(0, end))) + text.slice(end + "---*/".length);
  return { frontmatter: parsed.output, body, ...declaredDependencies(parsed.output, document) };
}

function refusal(fault: string, line: number): Heading {
  const message = `the model is left out for its frontmatter: ${fault}`;
  return { dependencies: [], body: "", diagnostics: [{ code: "HW-LEAP-002", severity: "error", message, line }] };
}

function declaredDependencies({ meta }: Frontmatter, document: YamlDocument): Omit<Heading, "body"> {
  const dependencies: DeclaredDependency[] = [];
  const diagnostics: LocalDiagnostic[] = [];
  for (const key of ["external_dependencies", "cross_domain_dependencies"]) {
    for (const [index, entry] of [meta?.[key] ?? []].flat().entries()) {
      const line = lineAt(document, ["meta", key, index]);
      const parsed = v.safeParse(DependencySchema, entry);
      const name =
        parsed.success && /^[\p{L}\w$.-]*[\p{L}\w$]/u.exec(parsed.output.name.replace(/^\s+|["`]/g, ""))?.[0];
      if (name) dependencies.push({ name: name.toLowerCase(), owner: parsed.output.owner ?? undefined });
      else {
        const message = `this entry of ${key} names no table`;
        diagnostics.push({ code: "HW-LEAP-004", severity: "warning", message, line });
      }
    }
  }
  return { dependencies, diagnostics };
}
