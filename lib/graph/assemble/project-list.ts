import { at, defined } from "../../model/collections.ts";
import type { GraphProject } from "../graph.ts";
import type { DescribedProject, Outline } from "../link/topics.ts";

/** Numbers a repository's projects, and gathers what their units attach. */
export class ProjectList {
  readonly list: GraphProject[] = [];
  private readonly described: readonly DescribedProject[];

  constructor(described: readonly DescribedProject[]) {
    this.described = described;
    // A folder of loose files counts as a project only once it turns out to hold a task, or has something to say of tags.
    for (const { root, format, tags, rules } of described) if (format !== "sql" || tags || rules) this.indexAt(root);
  }

  /** Gives the index of the unit's project. */
  addUnit({ root, attachment }: Pick<Outline, "root" | "attachment">): number {
    const project = this.indexAt(root);
    if (attachment !== undefined) at(this.list, project).attachments.push(attachment);
    return project;
  }

  private indexAt(root: string): number {
    const known = this.list.findIndex((project) => project.root === root);
    if (known >= 0) return known;
    const {
      format = "sql",
      pipelines = "folders",
      defaultLevel = "action",
      cycleStyle,
      dialect,
      contains,
      assumed,
      tags,
      rules,
      attachment,
    } = this.described.find((project) => project.root === root) ?? {};
    const attachments = attachment === undefined ? [] : [attachment];
    const project = { root, format, pipelines, defaultLevel, attachments };
    return this.list.push(Object.assign(project, defined({ cycleStyle, dialect, contains, assumed, tags, rules }))) - 1;
  }
}
