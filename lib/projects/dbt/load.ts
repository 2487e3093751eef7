import { type LocalDiagnostic, placed } from "../../model/diagnostic.ts";
import { unknownName } from "../../model/errors.ts";
import { csvHeaderReader } from "../../readers/csv.ts";
import { lineAt, yamlReader } from "../../readers/yaml.ts";
import { isMapping, mappingOf, textOf } from "../../yaml/mapping.ts";
import type { LinkContext } from "../format.ts";
import { ARTIFACT_READERS, type ArtifactEntry, artifactFile } from "./artifacts.ts";
import { docsReader } from "./blocks.ts";
import { discoverNodes, newNode, readProperties } from "./discover.ts";
import type { Installation } from "./installations.ts";
import { type Node, uniqueId } from "./node.ts";
import { parseNode } from "./parse.ts";
import { packageLists } from "./plan.ts";
import { dotted } from "./relation.ts";
import { filesIn, type Package } from "./settings.ts";
import { adapterOfDialect, NO_DATABASE, NO_SCHEMA, profilesFile, profilesReader } from "./target.ts";
import { isEnabled, selectedAs, Workspace } from "./workspace.ts";
import { renderedValue } from "./yaml-values.ts";

const MAPPING_SETTINGS = ["meta", "vars", "persist_docs", "quoting", "docs", "grants", "column_types", "contract"];

/** Reads and parses a project and its packages. */
export function loadWorkspace(installation: Installation, link: LinkContext): Workspace {
  const workspace = new Workspace(installation, link);
  chooseTarget(workspace);
  // The root's docs come last, so that they win.
  for (const owner of installation.packages.toReversed()) readDocs(owner, workspace);
  const nodes = withOverrides(installation.packages.flatMap((owner) => nodesOf(owner, workspace)));
  for (const node of nodes) parseNode(node, workspace);
  for (const node of nodes) workspace.add(node);
  for (const entry of readArtifact("manifest", workspace)) workspace.manifest.set(entry.id, entry);
  giveColumns(workspace);
  return workspace;
}

function passOn(record: { diagnostics: LocalDiagnostic[] } | undefined, file: string, workspace: Workspace): void {
  for (const found of record?.diagnostics ?? []) workspace.diagnostics.push(placed(found, file));
}

function chooseTarget(workspace: Workspace): void {
  const { root } = workspace.installation;
  const file = profilesFile(root) ?? root.file;
  const record = file === root.file ? undefined : workspace.link.record(file, profilesReader);
  passOn(record, file, workspace);
  const place = newNode("operation", "profile", root, file, {});
  const known = (value: string | undefined): string | undefined => {
    const text = textOf(renderedValue(value, place, workspace));
    return text?.includes("${") ? undefined : text;
  };
  const profile = record?.profiles.find(({ name }) => name === known(textOf(root.settings.profile)));
  const outputs = profile?.outputs ?? [];
  const asked = root.options.dbt?.target;
  const usual = outputs.find(({ name }) => name === known(profile?.target)) ?? outputs[0];
  const output = outputs.find(({ name }) => name === asked) ?? usual;
  if (asked && output && output.name !== asked) {
    const unknown = unknownName(
      "target",
      asked,
      outputs.map(({ name }) => name),
    );
    workspace.report(
      "HW-DBT-008",
      "warning",
      `the schema and database of ${output.name} stand in for an ${unknown}`,
      place,
    );
  }
  workspace.target = {
    name: asked ?? output?.name ?? "dev",
    type: known(output?.type) ?? adapterOfDialect(root.dialectOf(`${root.folders.models[0] ?? root.root}model.sql`)),
    database: known(output?.database) ?? NO_DATABASE,
    schema: known(output?.schema) ?? NO_SCHEMA,
  };
}

function readDocs(owner: Package, { link, docs }: Workspace): void {
  for (const file of filesIn(owner, owner.folders.docs, /\.md$/i)) {
    for (const [name, text] of link.record(file, docsReader) ?? [])
      docs.set(name, text).set(`${owner.name}.${name}`, text);
  }
}

function nodesOf(owner: Package, workspace: Workspace): Node[] {
  const { link } = workspace;
  for (const file of [owner.file, ...packageLists(owner)]) passOn(link.record(file, yamlReader), file, workspace);
  checkName(owner, workspace);
  const properties = readProperties(owner, link, workspace.diagnostics);
  for (const { name, value } of properties.get("groups") ?? []) workspace.groupOwners.set(name, value.owner ?? name);
  return discoverNodes(owner, properties, link);
}

/** Folder configuration hangs from a project's name, so a name that is missing or misspelt loses all of it. */
function checkName(owner: Package, workspace: Workspace): void {
  const { root, packages, lacksPackages } = workspace.installation;
  const record = workspace.link.record(owner.file, yamlReader);
  const document = record?.documents[0];
  if (owner !== root || record?.diagnostics.length) return;
  const { file, settings } = owner;
  if (!settings.name) workspace.report("HW-DBT-002", "warning", "the project has no name", { file, line: 1 });
  if (lacksPackages || !document) return;
  const names = packages.map(({ name }) => name);
  for (const [key, value] of Object.entries(mappingOf(settings.models))) {
    if (key.startsWith("+") || !isMapping(value) || names.includes(key) || MAPPING_SETTINGS.includes(key)) continue;
    const message = `this configures no model, because it is under an ${unknownName("project", key, names)}`;
    workspace.report("HW-DBT-002", "warning", message, { file, line: lineAt(document, ["models", key]) });
  }
}

/** A source that `overrides` a package's changes where that one's tables are. */
function withOverrides(nodes: Node[]): Node[] {
  const replaced = new Set<Node>();
  for (const override of nodes.filter(({ kind, properties }) => kind === "source" && properties.overrides)) {
    const { overrides, database, schema } = override.properties;
    for (const node of nodes) {
      if (node.package.name !== overrides || node.source !== override.source || node === override) continue;
      const isSame = node.name === override.name;
      if (isSame) replaced.add(override);
      node.properties = {
        ...node.properties,
        ...(database ? { database } : {}),
        ...(schema ? { schema } : {}),
        ...(isSame ? override.properties : {}),
      };
    }
  }
  return nodes.filter((node) => !replaced.has(node));
}

function readArtifact(kind: keyof typeof ARTIFACT_READERS, workspace: Workspace): ArtifactEntry[] {
  const { root } = workspace.installation;
  const file = artifactFile(root, kind);
  const given = root.options.dbt?.[kind];
  if (file === undefined) {
    const message = `dbt.${kind} names ${given}, which is not a file inside this project`;
    if (given) workspace.report("HW-DBT-007", "warning", message, { file: root.file, line: 1 });
    return [];
  }
  const record = workspace.link.record(file, ARTIFACT_READERS[kind]);
  passOn(record, file, workspace);
  return record?.entries ?? [];
}

/** From the weakest evidence to the strongest: a disabled seed, the catalog, an enabled seed, the options. */
function giveColumns(workspace: Workspace): void {
  const { nodes, link, columns, installation } = workspace;
  const seeds = nodes.filter(({ kind }) => kind === "seed");
  const giveHeader = (seed: Node): void => {
    const header = link.record(seed.file, csvHeaderReader);
    if (isEnabled(seed)) passOn(header, seed.file, workspace);
    if (header?.columns)
      columns.give(
        dotted(seed.relation),
        header.columns.map((name) => ({ name })),
      );
  };
  // Projects ship the rows of a source as a seed that is loaded once and then switched off.
  seeds.filter((seed) => workspace.nodeAt(dotted(seed.relation))?.kind === "source").forEach(giveHeader);
  const catalog = new Map(readArtifact("catalog", workspace).map(({ id, columns: listed }) => [id, listed]));
  for (const node of nodes) {
    const listed = catalog.get(uniqueId(node));
    if (listed?.length) columns.give(dotted(selectedAs(node)), listed);
    node.isCatalogued = Boolean(listed?.length);
  }
  seeds.filter(isEnabled).forEach(giveHeader);
  for (const [table, names] of Object.entries(installation.root.options.schema ?? {})) {
    columns.give(
      table.toLowerCase(),
      names.map((name) => ({ name: name.toLowerCase() })),
    );
  }
}
