import { append } from "../../model/collections.ts";
import { type Diagnostic, placed } from "../../model/diagnostic.ts";
import { textReader } from "../../readers/text.ts";
import { lineAt, yamlReader } from "../../readers/yaml.ts";
import { isMapping, type Mapping, mappingOf, textOf } from "../../yaml/mapping.ts";
import type { LinkContext } from "../format.ts";
import { stemOf } from "../paths.ts";
import { blocksIn } from "./blocks.ts";
import { listOf, mergeConfigs } from "./config.ts";
import type { Node } from "./node.ts";
import { filesIn, type Package, propertiesFiles, settingsReader } from "./settings.ts";
import { ENTRY_KEYS, misspeltKeys, unquotedJinja } from "./yaml-slips.ts";

const SECTIONS = ["models", "seeds", "snapshots", "sources", "exposures", "groups"] as const;
type Section = (typeof SECTIONS)[number];

/** One named item of a properties file. */
interface Entry {
  name: string;
  value: Mapping;
  file: string;
  line: number;
  tables: Entry[];
}

type Properties = Map<Section, Entry[]>;

export function readProperties(owner: Package, link: LinkContext, diagnostics: Diagnostic[]): Properties {
  const properties: Properties = new Map();
  for (const file of propertiesFiles(owner)) {
    const record = link.record(file, yamlReader);
    diagnostics.push(...(record?.diagnostics ?? []).map((found) => placed(found, file)));
    for (const document of record?.documents ?? []) {
      diagnostics.push(...unquotedJinja(document, file));
      const refuse = (path: (string | number)[], message: string): [] => {
        diagnostics.push({ code: "HW-DBT-002", severity: "error", message, file, line: lineAt(document, path) });
        return [];
      };
      const entriesOf = (holder: Mapping, key: string, above: (string | number)[]): Entry[] => {
        const path = [...above, key];
        const items = holder[key] ?? [];
        for (const [misspelt, message] of misspeltKeys(holder, [key])) refuse([...above, misspelt], message);
        if (!Array.isArray(items)) return refuse(path, `"${key}" must be a list, with a dash before each item`);
        return items.flatMap((value, at) => {
          const name = textOf(mappingOf(value).name);
          if (!isMapping(value) || !name) return refuse([...path, at], `each item of "${key}" needs a name`);
          for (const [misspelt, message] of misspeltKeys(value, ENTRY_KEYS)) refuse([...path, at, misspelt], message);
          const tables = key === "sources" ? entriesOf(value, "tables", [...path, at]) : [];
          return { name, value, file, line: lineAt(document, [...path, at]), tables };
        });
      };
      for (const section of SECTIONS) {
        for (const entry of entriesOf(mappingOf(document.value), section, [])) append(properties, section, entry);
      }
    }
  }
  return properties;
}

export function newNode(kind: Node["kind"], name: string, owner: Package, file: string, rest: Partial<Node>): Node {
  const { models, seeds, snapshots } = owner.folders;
  const folder = [...models, ...seeds, ...snapshots].find((one) => file.startsWith(one)) ?? owner.root;
  const fqn = [
    owner.name,
    ...file.slice(folder.length).split("/").slice(0, -1),
    ...(rest.source ? [rest.source] : []),
    name,
  ];
  return {
    kind,
    name,
    package: owner,
    fqn,
    file,
    line: 1,
    properties: {},
    config: {},
    relation: {},
    references: [],
    ...rest,
  };
}

const inherited = (outer: Mapping, inner: Mapping): Mapping => ({
  ...outer,
  ...inner,
  config: mergeConfigs(
    [outer, inner].flatMap(({ tags = [], meta = {}, config }) => [{ tags, meta }, mappingOf(config)]),
  ),
});

/** By the name of its file, what each version of a model is. */
function versionsOf(models: Entry[], stems: Set<string>): Map<string, Partial<Node>> {
  const files = new Map<string, Partial<Node>>();
  for (const { name, value } of models) {
    const versions = listOf(value.versions).filter(isMapping);
    const labels = versions.map(({ v }) => textOf(v) ?? "0");
    const latest =
      textOf(value.latest_version) ?? labels.toSorted((a, b) => Number(a) - Number(b) || (a < b ? -1 : 1)).at(-1);
    for (const [at, version] of labels.entries()) {
      const own = mappingOf(versions[at]);
      const stem = textOf(own.defined_in) ?? `${name}_v${version}`;
      const isLatest = version === latest;
      const columns = [...listOf(value.columns), ...listOf(own.columns)];
      files.set(isLatest && !stems.has(stem) ? name : stem, {
        name,
        version,
        isLatest,
        properties: { ...inherited(value, own), columns },
      });
    }
  }
  return files;
}

/** Every node of one package, enabled or not. */
export function discoverNodes(owner: Package, properties: Properties, link: LinkContext): Node[] {
  const entries = (section: Section): Entry[] => properties.get(section) ?? [];
  const described = new Map(
    (["models", "seeds", "snapshots"] as const).flatMap(entries).map((entry) => [entry.name, entry]),
  );
  const fromFile = (kind: Node["kind"], name: string, file: string, rest: Partial<Node>): Node =>
    newNode(kind, name, owner, file, {
      properties: described.get(name)?.value ?? {},
      describedAt: described.get(name),
      ...rest,
    });
  const fromEntry = (kind: Node["kind"], { name, value, file, line }: Entry, rest: Partial<Node> = {}): Node =>
    newNode(kind, name, owner, file, { properties: value, line, ...rest });

  const modelFiles = filesIn(owner, owner.folders.models, /\.(sql|py)$/i).filter(
    (file) => !file.endsWith(".py") || /^def\s+model\s*\(/m.test(link.record(file, textReader) ?? ""),
  );
  const versions = versionsOf(entries("models"), new Set(modelFiles.map(stemOf)));
  const models = modelFiles.map((file) => {
    const version = versions.get(stemOf(file));
    return fromFile("model", version?.name ?? stemOf(file), file, {
      code: link.record(file, textReader) ?? "",
      ...version,
    });
  });
  const snapshots = filesIn(owner, owner.folders.snapshots, /\.sql$/i).flatMap((file) =>
    blocksIn(link.record(file, textReader) ?? "", "snapshot").map(({ name, body, bodyLine }) => {
      const node = fromFile("snapshot", name, file, { code: body, line: bodyLine });
      return { ...node, fqn: node.fqn.toSpliced(-1, 0, stemOf(file)) };
    }),
  );
  return [
    ...entries("sources").flatMap(({ name: source, value, tables }) =>
      tables.map((table) =>
        fromEntry("source", table, { source, properties: inherited({ ...value, description: null }, table.value) }),
      ),
    ),
    ...filesIn(owner, owner.folders.seeds, /\.csv$/i).map((file) => fromFile("seed", stemOf(file), file, {})),
    ...models,
    ...snapshots,
    ...entries("snapshots")
      .filter(({ value }) => value.relation)
      .map((entry) => fromEntry("snapshot", entry, { code: `select * from {{ ${textOf(entry.value.relation)} }}` })),
    ...entries("exposures").map((entry) => {
      const calls = listOf(entry.value.depends_on).map((call) => (textOf(call) ?? "").replace(/\s+/g, " "));
      return fromEntry("exposure", entry, { code: calls.join(" ") });
    }),
    ...["on-run-start", "on-run-end"]
      .filter((name) => owner.settings[name])
      .map((name) => {
        const document = link.record(owner.file, settingsReader)?.documents[0];
        return newNode("operation", name, owner, owner.file, { line: document ? lineAt(document, [name]) : 1 });
      }),
  ];
}
