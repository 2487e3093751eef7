import type { Dialect, Options } from "../model/options.ts";
import type { Script } from "../model/script.ts";
import type { ProjectFacts } from "../model/task.ts";
import type { Reader } from "../readers/reader.ts";

/** One project in a repository. Every path is relative to the repository and uses `/`. */
export interface Project {
  /** Its folder with a final slash, or "" at the top, so that `root + "models/a.sql"` is a path. */
  root: string;
  /** Its files, sorted, without those ignored, excluded or inside another project. */
  paths: string[];
  /** The call's options over those of `headwater.yaml` here and in the folders above. */
  options: Options;
  /** The dialect that the options give this file, if they give one. */
  dialectOf(path: string): Dialect | undefined;
}

export interface PlanContext {
  /** Reads a file before it has a record. It may cost a request to a forge, so keep to configuration files. */
  read<Content>(path: string, reader: Reader<Content>): Promise<Content | undefined>;
}

/** Where a format may keep what it made of a project, so as to do less after an edit. It may forget at any time. */
export interface LinkMemory {
  /** Changes whenever the file's record may have. */
  versionOf(path: string): string;
  /** What this version of Headwater last kept for a project with this root and these options. */
  recall(project: Project): unknown;
  keep(project: Project, value: object): void;
}

export interface LinkContext {
  /** Given only where a DAG is all that is wanted, so the format may give the outlines of tasks in their place. */
  memory?: LinkMemory;
  /** The record of a file that was planned with this reader. Treat it as read-only: it is shared. */
  record<Content>(path: string, reader: Reader<Content>): Content | undefined;
  /** Reads SQL that exists only inside another file or after rendering, once for each distinct text. */
  readSql(text: string, dialect: Dialect): Promise<Script>;
}

/** Turns files into tasks. It is given all its projects at once, since one may be a package of another. */
export interface Format {
  /** Readers of its own. Each name starts with the format's name and a hyphen. */
  readers?: Reader[];
  /** Path → reader id, for each file that `link` needs. Marker files that it leaves out, and `headwater.yaml`, are read as YAML. */
  plan(projects: Project[], context: PlanContext): Promise<Map<string, string>>;
  /** Here a project's `paths` are only those planned. Bad input becomes diagnostics and costs only its own task. */
  link(projects: Project[], context: LinkContext): Promise<ProjectFacts[]>;
}
