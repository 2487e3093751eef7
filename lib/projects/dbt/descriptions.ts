import { defined } from "../../model/collections.ts";
import type { Json, TableFacts, Task } from "../../model/task.ts";
import { mappingOf, textOf, textsOf } from "../../yaml/mapping.ts";
import type { Node } from "./node.ts";
import { columnEntries } from "./node-values.ts";
import { dotted } from "./relation.ts";
import { tableType } from "./task-sql.ts";
import type { Workspace } from "./workspace.ts";
import { renderedValue } from "./yaml-values.ts";

function description(value: Json | undefined, node: Node, workspace: Workspace): string | undefined {
  const text = textOf(renderedValue(value, node, workspace))?.trim();
  // A token for a missing variable would be recorded as a new version of the text.
  const isPartial = /\bvar\(|env_var\(/.test(textOf(value) ?? "") && text?.includes("${");
  return isPartial ? undefined : text || undefined;
}

function ownerOf({ properties, config }: Node, { groupOwners }: Workspace): string | undefined {
  const group = textOf(config.group);
  const owner = properties.owner ?? mappingOf(config.meta).owner ?? (group && (groupOwners.get(group) ?? group));
  const { name, email } = mappingOf(owner);
  return textsOf(name ?? email ?? owner).join(", ") || undefined;
}

export function describeTask(node: Node, workspace: Workspace): Pick<Task, "description" | "owner" | "tags"> {
  const tags = [...new Set(textsOf(node.config.tags))];
  return defined({
    description: description(node.properties.description, node, workspace),
    owner: ownerOf(node, workspace),
    tags: tags.length > 0 ? tags : undefined,
  });
}

export function describeTable(node: Node, workspace: Workspace): TableFacts {
  const { tags: _tags, ...described } = describeTask(node, workspace);
  const columnDescriptions = columnEntries(node).flatMap(([name, column]) => {
    const text = description(column.description, node, workspace);
    return text ? [[name.toLowerCase(), text]] : [];
  });
  // A properties file may list only some columns, so it never counts as a table's shape.
  const isListed = node.code === undefined || node.isCatalogued;
  const columns = isListed ? workspace.columns.of(dotted(node.relation))?.map(({ name }) => name) : undefined;
  return {
    ...workspace.tableOf(node),
    ...described,
    ...defined({
      columns,
      columnDescriptions: columnDescriptions.length > 0 ? Object.fromEntries(columnDescriptions) : undefined,
      type: node.kind === "source" ? undefined : tableType(node),
      seed: node.kind === "seed" ? (true as const) : undefined,
    }),
    file: node.file,
  };
}
