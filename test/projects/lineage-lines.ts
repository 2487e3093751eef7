const sorted = (lines) => [...new Set(lines)].sort();
const named = (end) => (end ? `${end.table}.${end.column}` : "-");

export const tableEdges = ({ tables }) =>
  sorted(tables.map(({ source, target }) => `${source ?? "-"} > ${target ?? "-"}`));

export const columnEdges = ({ columns }) =>
  sorted(
    columns.map(
      ({ source, target, kind, expression }) =>
        `${named(source)} > ${named(target)}${kind === "copy" ? "" : ` [${expression}]`}`,
    ),
  );

/** Every diagnostic and untraced task, one to a line. */
export const problems = ({ diagnostics, untraced }) =>
  [
    ...diagnostics.map(({ file, line, code, message }) => `${file}:${line} ${code} ${message}`),
    ...untraced.map(({ file, line, reason }) => `${file}:${line} untraced ${reason}`),
  ].join("\n");
