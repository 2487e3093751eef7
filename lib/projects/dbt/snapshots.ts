import type { Rendered } from "../../jinja/render.ts";
import { entryOf, mappingOf, textOf, textsOf } from "../../yaml/mapping.ts";
import type { Node } from "./node.ts";

/** A snapshot's query, with the columns that dbt adds to its rows. */
export function withSnapshotColumns({ text, lines }: Rendered, { config, line }: Node): Rendered {
  const changed = textOf(config.updated_at) ?? "current_timestamp";
  const added = {
    dbt_scd_id: `md5(concat(${[...textsOf(config.unique_key), changed].join(", ")}))`,
    dbt_updated_at: changed,
    dbt_valid_from: changed,
    // A row's end is the time of the change that replaces it.
    dbt_valid_to: `nullif(${changed}, ${changed})`,
    ...(config.hard_deletes === "new_record" ? { dbt_is_deleted: "'False'" } : {}),
  };
  const names = mappingOf(config.snapshot_meta_column_names);
  const outputs = Object.entries(added).map(([name, value]) => `${value} as ${textOf(entryOf(names, name)) ?? name}`);
  const head = `select *, ${outputs.join(", ").replaceAll("\n", " ")} from (`;
  return { text: `${head}\n${text}\n) as snapshot_query`, lines: [line, ...lines] };
}
