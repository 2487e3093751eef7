import type { ProjectFacts } from "../../model/task.ts";
import { textReader } from "../../readers/text.ts";
import type { Format, LinkContext, Project } from "../format.ts";
import type { Attachment } from "./attachment.ts";
import { jobConfigFile } from "./attachment.ts";
import { ProjectFiles } from "./files.ts";
import { Producers } from "./producers.ts";
import { lhpPythonReader } from "./python-body.ts";
import { lhpYamlReader } from "./reader.ts";
import { type Flowgroup, resolveProject } from "./resolve.ts";
import type { Linking } from "./step.ts";
import { tasksOf } from "./tasks.ts";

/** What LHP writes, and its checks of values, which say nothing of lineage. */
const UNREAD = /^(?:(?:generated|\.lhp|expectations)\/|resources\/(?:lhp\/|[^/]+\.job\.yml$)|(?:lhp|headwater)\.yaml$)/;
const JOB_CONFIG = "templates/bundle/job_config.yaml";

export const format: Format = {
  readers: [lhpYamlReader, lhpPythonReader],

  /** An action may name a body or a schema anywhere, so all that could be one is read. */
  async plan(projects) {
    const readers = new Map<string, string>();
    for (const { root, paths } of projects) {
      for (const path of paths) {
        if (UNREAD.test(path.slice(root.length))) continue;
        if (/\.ya?ml$/i.test(path)) readers.set(path, lhpYamlReader.name);
        else if (/\.(?:sql|ddl|json)$/i.test(path)) readers.set(path, textReader.name);
        else if (path.endsWith(".py")) readers.set(path, lhpPythonReader.name);
      }
    }
    return readers;
  },

  link: (projects, context) => Promise.all(projects.map((project) => linkProject(project, context))),
};

async function linkProject(project: Project, context: LinkContext): Promise<ProjectFacts> {
  const { root, options } = project;
  const files = new ProjectFiles(project, context);
  const resolved = resolveProject(files, options);
  const linking: Linking = {
    ...resolved,
    context,
    producers: new Producers(root, resolved.flowgroups),
    trustDependsOn: options.trustDependsOn ?? false,
    tables: [],
    warnings: [],
    landings: new Set(),
  };
  const tasks = await tasksOf(linking);
  const config = files.yaml(root + JOB_CONFIG);
  const attachment: Attachment = {
    name: resolved.settings.name,
    jobConfig: config ? jobConfigFile(root + JOB_CONFIG, config) : null,
    jobs: jobsOf(resolved.flowgroups),
    warnings: linking.warnings,
    landings: [...linking.landings],
  };
  const { diagnostics } = files;
  return { root, tasks, tables: linking.tables, diagnostics, pipelines: "named", defaultLevel: "pipeline", attachment };
}

function jobsOf(flowgroups: Flowgroup[]): Attachment["jobs"] {
  const jobs = new Map<string, Attachment["jobs"][number]>();
  for (const { pipeline, jobName: job = null, name: flowgroup } of flowgroups) {
    const key = `${pipeline}\n${job}`;
    if (!jobs.has(key)) jobs.set(key, { pipeline, job, flowgroup });
  }
  return [...jobs.values()];
}
