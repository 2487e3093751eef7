import { isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from "yaml";
import { messageOf } from "../model/errors.ts";
import type { YamlRecord } from "../readers/yaml.ts";

export function readYaml(text: string): YamlRecord {
  const lineCounter = new LineCounter();
  const record: YamlRecord = { documents: [], diagnostics: [] };
  const refuse = (message: string, offset: number): void => {
    const { line, col: column } = lineCounter.linePos(offset);
    record.diagnostics.push({ code: "HW-YAML-001", severity: "error", message, line, column });
  };
  const note = (lines: Record<string, number>, node: unknown, path: string, offset?: number): void => {
    if (!isNode(node) || !node.range) return;
    const isBlock = isScalar(node) && node.type?.startsWith("BLOCK");
    lines[path] = isBlock
      ? lineCounter.linePos(node.range[0]).line + 1
      : lineCounter.linePos(offset ?? node.range[0]).line;
    const inside = path && `${path}/`;
    if (isSeq(node)) for (const [index, item] of node.items.entries()) note(lines, item, `${inside}${index}`);
    if (!isMap(node)) return;
    for (const { key, value } of node.items)
      if (isScalar(key)) note(lines, value, `${inside}${key.value}`, key.range?.[0]);
  };
  for (const document of parseAllDocuments(text, {
    lineCounter,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "error",
  })) {
    const [error] = document.errors;
    if (error) {
      refuse(`bad YAML: ${error.message}`, error.pos[0]);
      continue;
    }
    try {
      const lines: Record<string, number> = {};
      note(lines, document.contents, "");
      record.documents.push({ value: document.toJS({ maxAliasCount: 10_000 }), lines });
    } catch (error) {
      refuse(`bad YAML: ${messageOf(error)}`, document.range[0]);
    }
  }
  return record;
}
