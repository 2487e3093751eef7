/** Statements and system procedures that move no rows. Some give a table or a column its description. */

import { qualified } from "../../model/namespace.ts";
import { nameFromText, readTableName } from "../names.ts";
import type { Parser } from "../parser.ts";
import { skipStatement } from "../scripts/skipping.ts";
import { Kind } from "../tokens.ts";
import { readProcedureArguments } from "./arguments.ts";

const SYSTEM_PROCEDURES = new RegExp(
  `^(?:${[
    "(?:(?:master|msdb)\\.)?(?:(?:sys|dbo)?\\.)?sp_(?:(?:add|update|drop)extendedproperty|(?:add|drop)(?:srv)?role(?:member)?|(?:add|drop)(?:user|login|type|message|linkedserver|linkedsrvlogin)|(?:un)?bind(?:rule|efault)|refresh(?:view|sqlmodule)|recompile|(?:update|create|auto)stats|configure|(?:get|release)applock|set_session_context|settriggerorder|(?:table|index|db|server|proc)option|change\\w*owner|change_users_login|grantdbaccess|fulltext_\\w+|help\\w*|spaceused|who2?|cdc_(?:en|dis)able_db|db_vardecimal_storage_format|xml_removedocument)",
    "(?:sys\\.)?dbms_(?:output|stats|application_info|session|lock|mview|monitor)\\.\\w+",
    "raise_application_error",
    "system\\$(?:wait|log\\w*|set_return_value)",
    "bq\\.(?:abort_session|refresh_\\w+|jobs\\.cancel)",
    "(?:\\w+\\.)?system\\.(?:expire_snapshots|remove_orphan_files|rewrite_\\w+|sync_partition_metadata)",
  ].join("|")})$`,
);

const PROPERTY_PARAMETERS = "name value level0type level0name level1type level1name level2type level2name".split(" ");

export function movesNoRows(procedure: string): boolean {
  return SYSTEM_PROCEDURES.test(procedure);
}

export function describe(p: Parser, table: string, column: string | undefined, text: string): void {
  if (p.reading.routines.isInCall) return;
  p.reading.descriptions.push({ table: qualified(table, p.reading.namespace), ...(column && { column }), text });
}

/** The arguments of `sp_addextendedproperty` or `sp_updateextendedproperty`. */
export function readExtendedProperty(p: Parser): void {
  const given = readProcedureArguments(p).map(({ name, text }, position) => [
    name?.slice(1) ?? PROPERTY_PARAMETERS[position],
    text,
  ]);
  const {
    name,
    value,
    level0name,
    level1type,
    level1name,
    level2type,
    level2name,
  }: Record<string, string | undefined> = Object.fromEntries(given);
  if (
    !/^(?:ms_)?description$/i.test(name ?? "") ||
    !/^(?:table|view)$/i.test(level1type ?? "") ||
    !value ||
    !level1name
  )
    return;
  if (level2type !== undefined && (level2type.toLowerCase() !== "column" || !level2name)) return;
  const table = nameFromText(level0name ? `${level0name}.${level1name}` : level1name, 0).name;
  describe(p, table, level2name && nameFromText(level2name, 0).name, value);
}

/** `COMMENT ON TABLE t IS '…'` and `COMMENT ON COLUMN t.a IS '…'` */
export function readComment(p: Parser): void {
  p.next();
  p.takeAll("if", "exists");
  p.take("on");
  if (!p.take("materialized")) p.take("foreign");
  const isColumn = p.is("column");
  if (isColumn || p.is("table") || p.is("view")) {
    p.next();
    const { name } = readTableName(p);
    const dot = isColumn ? name.lastIndexOf(".") : name.length;
    if ((p.take("is") || p.take("as")) && p.kind === Kind.String && dot > 0)
      describe(p, name.slice(0, dot), name.slice(dot + 1), p.string());
  }
  skipStatement(p);
}
