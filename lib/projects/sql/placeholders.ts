/** Placeholders that stand for expressions in a plain SQL file. Those in tables' names are filled when names are bound. */
import { readSqlWithHoles } from "../../holes/read.ts";
import { at, groupBy } from "../../model/collections.ts";
import { givenValue } from "../../model/placeholders.ts";
import type { SourceText } from "../../model/routine.ts";
import type { Placeholder, Script } from "../../model/script.ts";
import type { Task } from "../../model/task.ts";
import type { Questions } from "../format.ts";
import { variableGap, variableHole, withNameTokens } from "../templates/name-tokens.ts";

const WRITTEN =
  /(?<![\w.'])(?:\$?\{(?:hive(?:var|conf):)?([^{}]+)\}|\$\((\w+)\)|&&?\{?(\w+)\}?|<% *([\w.]+) *%>)(?![\w.'])/gi;

/** Line for line. */
export function withPlaceholdersFilled(
  source: SourceText,
  { placeholders = [] }: Script,
  textOf: (name: string) => string | undefined,
): SourceText {
  const byLine = groupBy(placeholders, ({ line }) => line);
  const lines = source.text.split("\n").map((text, index) => {
    const own = byLine.get(index + 1);
    if (!own) return text;
    return text.replace(WRITTEN, (written, ...spellings: (string | undefined)[]) => {
      const name = spellings.find(Boolean)?.toLowerCase();
      const filled = name && own.some((one) => one.name === name) ? textOf(name) : undefined;
      return filled?.replace(/\s*\n\s*/g, " ") ?? written;
    });
  });
  return { ...source, text: lines.join("\n") };
}

/** The script with each placeholder's value, or else with a hole, so that it is not taken for a constant. */
export async function readFilled(source: SourceText, script: Script, questions: Questions): Promise<Script> {
  const { values } = questions.project.options;
  const { text, dialect } = withPlaceholdersFilled(
    source,
    script,
    (name) => givenValue(name, values) ?? variableHole(name),
  );
  const read = await readSqlWithHoles(withNameTokens(text), dialect, questions.readSql);
  return read.script.isCut ? script : read.script;
}

/** Gives each gap to the task whose statements hold its line. */
export function withPlaceholderGaps(tasks: Task[], placeholders: readonly Placeholder[]): Task[] {
  const startOf = ({ line, sql: [sql] }: Task): number => sql?.script.outline[sql.range?.[0] ?? 0]?.line ?? line;
  const taskAtLine = new Map<number, number>();
  let position = tasks.length - 1;
  for (const line of placeholders.map((one) => one.line).sort((a, b) => b - a)) {
    while (position > 0 && startOf(at(tasks, position)) > line) position--;
    taskAtLine.set(line, position);
  }
  const byTask = groupBy(placeholders, ({ line }) => taskAtLine.get(line));
  return tasks.map((task, index) => {
    const named = groupBy(byTask.get(index) ?? [], ({ name }) => name);
    const gaps = [...named].map(([name, [first]]) => ({ ...variableGap(name), line: first?.line }));
    return gaps.length > 0 ? { ...task, untraced: [...(task.untraced ?? []), ...gaps] } : task;
  });
}
