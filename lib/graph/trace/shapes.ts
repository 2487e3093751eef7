import { at } from "../../model/collections.ts";
import { addHashes, hashText, mix } from "../../model/hash.ts";
import type { Write } from "../../model/script.ts";
import type { GraphTable, TableColumns } from "../graph.ts";
import { STAR } from "../graph.ts";
import type { Column } from "./relation.ts";

/** Gives each distinct text an index, and keeps one copy of it. */
export class Strings {
  readonly list: string[] = [];
  private readonly indexes = new Map<string, number>();

  indexOf(text: string): number {
    let index = this.indexes.get(text);
    if (index === undefined) {
      index = this.list.push(text) - 1;
      this.indexes.set(text, index);
    }
    return index;
  }
}

interface Shape {
  /** As last defined, with STAR where unlisted columns stand. Absent until something defines the table. */
  defined?: number[];
  /** Whether `defined` lists them all. */
  complete: boolean;
  /** The names that its STAR cannot hold. */
  except?: ReadonlySet<string>;
  /** Whether `defined` comes from a list of columns, not from a query. */
  declared?: boolean;
  /** The columns that tasks fill, and for each a hash of how. */
  written: number[];
  prints: number[];
  /** While its columns are not all known, the ones that tasks read. */
  mentioned?: Set<number>;
  rowsPrint: number;
}

/** What is known so far of the columns of every real table. Names are held as integers, since there are very many. */
export class Shapes {
  private readonly shapes: Shape[];
  private readonly tables: readonly GraphTable[];
  private readonly strings: Strings;
  private readonly star: number;

  constructor(tables: readonly GraphTable[], given: ReadonlyMap<number, string[]>, strings: Strings) {
    this.tables = tables;
    this.strings = strings;
    this.star = strings.indexOf(STAR);
    this.shapes = tables.map(() => ({
      defined: undefined,
      complete: false,
      except: undefined,
      declared: false,
      written: [],
      prints: [],
      mentioned: undefined,
      rowsPrint: 0,
    }));
    for (const [table, names] of given) this.declare(table, names);
  }

  /** All of a table's columns, if they are known. */
  known(table: number): string[] | undefined {
    const { defined } = at(this.shapes, table);
    return this.isComplete(table) ? defined?.map((name) => at(this.strings.list, name)) : undefined;
  }

  /** The same, but only where they were listed, so that they hold for a query that rebuilds the table. */
  declared(table: number): string[] | undefined {
    return at(this.shapes, table).declared ? this.known(table) : undefined;
  }

  /** The table as a query sees it. A path has the columns of the table that is stored there. */
  columns(table: number): Column[] {
    const { fullName, twin, columnDescriptions = {} } = at(this.tables, table);
    const own = at(this.shapes, table);
    const { defined = [this.star], except, written } = own.defined || twin === undefined ? own : at(this.shapes, twin);
    const tablePrint = hashText(fullName);
    return defined.map((index) => {
      const name = at(this.strings.list, index);
      const origins = [{ table, column: name, via: undefined, doubt: undefined }];
      // A star's print is the table's, so that a column picked from it hashes as it would if it were listed.
      if (index !== this.star) return { name, origins, print: mix(tablePrint, hashText(name)) };
      return {
        name,
        origins,
        print: tablePrint,
        star: {
          except,
          includes: new Set([
            ...written.map((other) => at(this.strings.list, other)),
            ...Object.keys(columnDescriptions),
          ]),
        },
      };
    });
  }

  declare(table: number, names: readonly string[]): void {
    if (names.length > 0) this.redefine(table, names, undefined).declared = true;
  }

  define(table: number, columns: readonly Column[]): void {
    const stars = columns.filter((column) => column.star);
    const except = stars.length === 1 ? stars[0]?.star?.except : undefined;
    this.redefine(
      table,
      columns.map((column) => column.name),
      except,
    ).declared = false;
  }

  /** Adds to the columns that other queries gave. A declared list stands. */
  widen(table: number, columns: readonly Column[]): void {
    const shape = at(this.shapes, table);
    const { defined, complete, except } = shape;
    if (shape.declared || columns.length === 0) return;
    this.define(table, columns);
    if (!defined) return;
    const lackedByAll = complete
      ? shape.except
      : new Set([...(except ?? [])].filter((name) => shape.complete || shape.except?.has(name)));
    this.redefine(
      table,
      [...defined, ...(shape.defined ?? [])].map((name) => at(this.strings.list, name)),
      lackedByAll,
    );
  }

  alter(table: number, { add = [], drop = [], rename = [] }: NonNullable<Write["alter"]>): void {
    const shape = at(this.shapes, table);
    const renames = new Map(rename);
    const before = (shape.defined ?? [this.star]).map((index) => at(this.strings.list, index));
    const kept = before.filter((name) => !drop.includes(name)).map((name) => renames.get(name) ?? name);
    this.redefine(table, [...kept, ...add], shape.except);
  }

  fill(table: number, columns: readonly Column[], rowsPrint: number): void {
    const shape = at(this.shapes, table);
    const { written, prints } = shape;
    const positions = new Map<number, number>();
    written.forEach((name, position) => void positions.set(name, position));
    for (const column of columns) {
      const name = this.strings.indexOf(column.name);
      const position = positions.get(name) ?? written.length;
      positions.set(name, position);
      written[position] = name;
      prints[position] = addHashes(prints[position] ?? 0, column.print);
    }
    shape.rowsPrint = addHashes(shape.rowsPrint, rowsPrint);
  }

  /** Takes back a column that was filled although the table lacks it. */
  forget(table: number, name: string): void {
    const { written, prints } = at(this.shapes, table);
    const position = written.indexOf(this.strings.indexOf(name));
    if (position >= 0) for (const list of [written, prints]) list.splice(position, 1);
  }

  mention(table: number, name: number): void {
    if (this.isComplete(table)) return;
    const shape = at(this.shapes, table);
    shape.mentioned ??= new Set();
    shape.mentioned.add(name);
  }

  finish(): TableColumns[] {
    return this.shapes.map(({ defined = [], complete, written, prints, mentioned = [], rowsPrint }): TableColumns => {
      if (complete && written.length === 0)
        return { names: defined, complete, prints: defined.map(() => 0), rowsPrint };
      if (
        complete &&
        written.length === defined.length &&
        written.every((name, position) => name === defined[position])
      ) {
        return { names: defined, complete, prints: prints.slice(), rowsPrint };
      }
      const names = [...new Set([...defined, ...written, ...(complete ? [] : mentioned)])].filter(
        (name) => name !== this.star,
      );
      const printOf = new Map(written.map((name, position) => [name, at(prints, position)]));
      return {
        names,
        complete,
        prints: names.map((name) => printOf.get(name) ?? 0),
        rowsPrint: addHashes(rowsPrint, printOf.get(this.star) ?? 0),
        starred: defined.includes(this.star) || undefined,
      };
    });
  }

  isComplete(table: number): boolean {
    return at(this.shapes, table).complete;
  }

  private redefine(table: number, names: readonly string[], except: Shape["except"]): Shape {
    const shape = at(this.shapes, table);
    const indexes = names.map((name) => this.strings.indexOf(name));
    const distinct = new Set(indexes);
    shape.defined = distinct.size === indexes.length ? indexes : [...distinct];
    shape.complete = !distinct.has(this.star);
    shape.except = except;
    return shape;
  }
}
