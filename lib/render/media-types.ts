const TEXT = "text/plain; charset=utf-8";

export const MEDIA_TYPES = {
  json: "application/json",
  text: TEXT,
  order: TEXT,
  mermaid: TEXT,
  dot: "text/vnd.graphviz; charset=utf-8",
  job: "application/yaml; charset=utf-8",
  markdown: "text/markdown; charset=utf-8",
} as const;
