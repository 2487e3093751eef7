import { groupBy } from "../../model/collections.ts";
import { isBuilt, type Node, selectedAs, shortName, uniqueId } from "./node.ts";
import { dotted } from "./relation.ts";
import type { Workspace } from "./workspace.ts";

/** Reports the nodes that share a name or a table, each once. */
export function reportClashes(nodes: Node[], workspace: Workspace): void {
  const reported = new Set<Node>();
  const report = (among: Node[], keyOf: (node: Node) => string, code: string, clash: (node: Node) => string): void => {
    for (const [first, ...others] of groupBy(among, keyOf).values()) {
      for (const node of others.filter((other) => !reported.has(other))) {
        workspace.report(code, "error", `${first?.file} and ${node.file} ${clash(node)}`, node);
        reported.add(node);
      }
    }
  };
  const built = nodes.filter(isBuilt);
  const sources = nodes.filter(({ kind }) => kind === "source");
  const nameOf = (node: Node): string => `${node.package.name}.${shortName(node)}`;
  const tableOf = (node: Node): string => workspace.identity(dotted(selectedAs(node)));
  report(built, nameOf, "HW-MODEL-001", (node) => `are both named ${shortName(node)}`);
  report(sources, uniqueId, "HW-DBT-002", (node) => `both define the source ${node.source}.${node.name}`);
  report(built, tableOf, "HW-DBT-001", (node) => `both build the table ${workspace.tableOf(node).name}`);
}
