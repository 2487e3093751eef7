import { append, at, compareText } from "../../model/collections.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { tokensIn } from "../../model/placeholders.ts";
import type { GraphTask, TaskGraph } from "../graph.ts";

/** `schema.table`, of a name that has those and at most a catalog. */
export const withoutCatalog = (fullName: string): string | undefined =>
  /^(?:(?:\$\{[^{}]*\}|[^./])+\.)?([^./{}]+\.[^./{}]+)$/.exec(fullName)?.[1];

/** The option that would make one table of two whose names are the same but for the catalog, if any would. */
function joiningOption(one: string, other: string, short: string): string | undefined {
  const [own, others] = [one, other].map((name) => name.slice(0, Math.max(0, name.length - short.length - 1)));
  for (const [unsure = "", sure = ""] of [
    [own, others],
    [others, own],
  ]) {
    const [token] = tokensIn(unsure);
    const isKnown = sure !== "" && tokensIn(sure).length === 0;
    if (token) return `--value ${token}=${isKnown && unsure === `\${${token}}` ? sure : "TEXT"}`;
    if (unsure === "" && isKnown) return `--default-catalog ${sure}`;
  }
  return undefined;
}

export function differOnlyByCatalog(one: string, other: string): boolean {
  const short = withoutCatalog(one);
  return one !== other && short !== undefined && short === withoutCatalog(other) && !!joiningOption(one, other, short);
}

/** The first task that reads an external table. */
export interface FirstReader extends Pick<GraphTask, "file" | "line"> {
  format: string | undefined;
  /** By full name. */
  writes: readonly string[];
}

/** `made` are the project's tables that differ from `external` only by a catalog. All are full names. */
export function catalogMismatch(external: string, made: readonly string[], reader: FirstReader): Diagnostic[] {
  const { file, line, format, writes } = reader;
  // A copy from one catalog to another is meant, and Lakehouse Plumber has its own rules for matching names.
  const [other] = format === "lhp" || made.some((name) => writes.includes(name)) ? [] : made.toSorted();
  if (other === undefined) return [];
  const option = joiningOption(external, other, withoutCatalog(external) ?? "");
  const message = `${external} is taken to be external, but the project makes ${other}; if they are one table, join them with ${option}`;
  return [{ code: "HW-MODEL-004", severity: "warning", message, file, line }];
}

export function catalogMismatches({ tables, tasks, projects }: TaskGraph): Diagnostic[] {
  const made = new Map<string | undefined, string[]>();
  for (const { transient, type, external, fullName } of tables)
    if (!transient && type !== "PATH" && !external) append(made, withoutCatalog(fullName), fullName);
  const seen = new Set<number>();
  const found: [string, Diagnostic[]][] = [];
  for (const { reads, writes, file, line, project } of tasks) {
    for (const table of reads) {
      const { external, fullName, type } = at(tables, table);
      const short = external && type !== "PATH" && !seen.has(table) && withoutCatalog(fullName);
      if (!short) continue;
      seen.add(table);
      const others = made.get(short)?.filter((name) => differOnlyByCatalog(fullName, name));
      if (!others?.length) continue;
      const reader = {
        file,
        line,
        format: projects[project]?.format,
        writes: writes.map((one) => at(tables, one).fullName),
      };
      found.push([fullName, catalogMismatch(fullName, others, reader)]);
    }
  }
  return found.sort(([a], [b]) => compareText(a, b)).flatMap(([, own]) => own);
}
