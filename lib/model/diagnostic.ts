import * as v from "valibot";

export const DiagnosticSchema = v.object({
  code: v.string(),
  severity: v.picklist(["error", "warning"]),
  message: v.string(),
  file: v.string(),
  line: v.number(),
  column: v.optional(v.number()),
});

/** Something wrong with the user's files. docs/diagnostics.md lists the codes. */
export type Diagnostic = v.InferOutput<typeof DiagnosticSchema>;

/** A diagnostic inside a record, which does not know its file's path. */
export type LocalDiagnostic = Omit<Diagnostic, "file">;

export function placed(diagnostic: LocalDiagnostic, file: string, lineOffset = 0): Diagnostic {
  const { code, severity, message, line, column } = diagnostic;
  return { code, severity, message, file, line: line + lineOffset, ...(column === undefined ? {} : { column }) };
}
