import { groupBy } from "../model/collections.ts";
import type { Options } from "../model/options.ts";
import { packed, type Script } from "../model/script.ts";
import type { Reader } from "../readers/reader.ts";
import { sqlReader } from "../readers/sql.ts";
import { yamlReader } from "../readers/yaml.ts";
import { discover, type FoundProject } from "./discover.ts";
import { type FileRecord, memoryBudget } from "./extract.ts";
import type { LinkContext, LinkMemory } from "./format.ts";
import type { FormatEntry } from "./formats.ts";

/** In a large project only short texts are remembered, since it is they that templates repeat. */
const SHORT_TEXT = 1000;

interface Repository {
  options: Options;
  projects: Map<FormatEntry, FoundProject[]>;
  context: LinkContext;
}

/** Finds a repository's projects in its records, and what their formats need to read them. */
export async function projectsOf(
  records: ReadonlyMap<string, FileRecord>,
  given: Options,
  memory?: LinkMemory,
): Promise<Repository> {
  const scripts = new Map<string, Promise<Script>>();
  const isFull = memoryBudget(records.size);
  const context: LinkContext = {
    memory,
    record<Content>(path: string, reader: Reader<Content>) {
      const record = records.get(path);
      return record?.reader === reader.name ? (record.content as Content | undefined) : undefined;
    },
    readSql(text, dialect) {
      const key = `${dialect} ${text}`;
      const known = scripts.get(key);
      if (known) return known;
      const pack = isFull(text.length);
      const script = Promise.resolve(sqlReader.read(text, dialect)).then((read) => (pack ? packed(read) : read));
      if (!pack || text.length < SHORT_TEXT) scripts.set(key, script);
      return script;
    },
  };
  const { projects, options } = await discover(
    [...records.keys()],
    async (path) => context.record(path, yamlReader),
    given,
  );
  return { options, projects: groupBy(projects, (project) => project.format), context };
}
