import { NONE } from "../graph.ts";
import { isLocal, scoped } from "../join-tables.ts";
import { bareTable, isPathKey, isTransientKey, pathKey, trimLocation } from "../link/table-keys.ts";
import type { UnitTable } from "../link/topics.ts";
import type { SkeletonBuilder } from "../skeleton/builder.ts";
import { IntList } from "../skeleton/int-lists.ts";
import { type RowReader, type RowWriter, TABLE_CELLS } from "../skeleton/rows.ts";
import { TableFlag } from "../skeleton/skeleton.ts";

/** Writes what one unit says of a table. With `repository`, tables of different repositories are joined by name. */
export function pushMention(rows: RowWriter, mention: UnitTable, repository: string | undefined): void {
  const { key, type, filled, location } = mention;
  const table = bareTable(mention);
  const isPath = table.type === "PATH";
  const isTyped = type !== undefined && !isPath;
  rows.pushText(key === "" ? undefined : repository === undefined ? key : joinedKey(key, repository));
  rows.pushText(isPath ? trimLocation(table.name) : undefined);
  rows.pushText(location === undefined ? undefined : trimLocation(location));
  const flagsToSet = isTyped && type === "VIEW" ? TableFlag.view : 0;
  const flagsToClear = (isTyped && type !== "VIEW" ? TableFlag.view : 0) | (filled ? TableFlag.external : 0);
  rows.push(flagsToSet);
  rows.push(flagsToClear);
  if (repository !== undefined) {
    if (table.transient || isLocal(table.fullName, isPath))
      table.fullName = scoped(table.fullName, repository, undefined);
    table.name = table.fullName;
  }
  rows.pushTable(table);
}

/** Gives each table that units name one index in a skeleton. */
export class SkeletonTables {
  private readonly builder: SkeletonBuilder;
  /** These hold one more than an index or an id, so that zero is none. The first two are by the id of a text. */
  private readonly tableOfKey = new IntList();
  private readonly pathAt = new IntList();
  private readonly locationOf = new IntList();

  constructor(builder: SkeletonBuilder) {
    this.builder = builder;
  }

  /** Reads what `pushMention` wrote. */
  add(row: RowReader): number {
    const key = row.next();
    const path = row.next();
    const location = row.next();
    const flagsToSet = row.next();
    const flagsToClear = row.next();
    // A temporary table has no key, and only its own unit can name it.
    if (key === NONE) return this.builder.addTable(row);
    let index = this.tableOfKey.getOrZero(key) - 1;
    if (index === NONE) {
      index = this.builder.addTable(row);
      this.tableOfKey.set(key, index + 1);
      if (path !== NONE) this.pathAt.set(path, index + 1);
    } else row.skip(TABLE_CELLS);
    this.builder.changeFlags(index, flagsToSet, flagsToClear);
    if (location !== NONE && this.locationOf.getOrZero(index) === 0) this.locationOf.set(index, location + 1);
    return index;
  }

  /** Pairs each table that has a location with the path that names the same data. */
  pairLocations(): void {
    for (let table = 0; table < this.locationOf.length; table++) {
      const sameLocationAs = this.pathAt.getOrZero(this.locationOf.get(table) - 1) - 1;
      if (sameLocationAs !== NONE && sameLocationAs !== table) this.builder.pair(table, sameLocationAs);
    }
  }
}

function joinedKey(key: string, repository: string): string {
  const isPath = isPathKey(key);
  const name = isPath ? key.slice(1) : key;
  if (isTransientKey(key) || isLocal(name, isPath)) return `${repository}:${key}`;
  return isPath ? pathKey(trimLocation(name)) : key;
}
