import { at } from "../../model/collections.ts";
import { addHashes, hashText, mix } from "../../model/hash.ts";
import type { Write } from "../../model/script.ts";
import { underColumn } from "../../model/struct-types.ts";
import { type GraphTable, STAR, type TaskPlace } from "../graph.ts";
import type { Strings } from "../strings.ts";
import type { TableEffect } from "./edge-record.ts";
import { type Origin, originAt } from "./origins.ts";
import type { Column } from "./relation.ts";
import { changed, isComplete, NO_SHAPE, type Shape, type ShapeChange } from "./shape.ts";
import { type DeclaredFields, fieldsOfValue } from "./struct-types.ts";

/** What the rest of the repository says of a table. */
export interface InputShape {
  shape: Shape;
  /** Other units' changes that rank after those made here. */
  later: readonly ShapeChange[];
  /** Columns that it is known to have, although its list is not complete. */
  includes: readonly string[];
}

export const NO_INPUT: InputShape = { shape: NO_SHAPE, later: [], includes: [] };

interface State extends InputShape {
  complete: boolean;
  effect: TableEffect;
  mentioned: Set<number> | undefined;
  /** The columns that are named or read, and whether an edge starts at each. */
  hasEdge: Map<string, boolean> | undefined;
  /** By column: those of its fields that are read or built. */
  fields: Map<string, Set<string>> | undefined;
}

/** The columns of each real table while one unit is traced, and what that unit does to them. */
export class Shapes {
  private readonly states: State[];
  private readonly tables: readonly GraphTable[];
  private readonly strings: Strings;

  constructor(tables: readonly GraphTable[], inputs: readonly InputShape[], strings: Strings) {
    this.tables = tables;
    this.strings = strings;
    this.states = tables.map((_, table) => {
      const { shape, later, includes } = inputs[table] ?? NO_INPUT;
      return {
        shape,
        later,
        includes,
        complete: isComplete(shape),
        effect: {},
        mentioned: undefined,
        hasEdge: undefined,
        fields: undefined,
      };
    });
  }

  shape(table: number): Shape {
    return at(this.states, table).shape;
  }

  readonly fields: DeclaredFields = (table) => this.shape(table).fields;

  readonly hidden = (table: number): string[] | undefined =>
    this.shape(table).generated?.flatMap(({ name, hidden }) => (hidden ? name : []));

  isComplete(table: number): boolean {
    return at(this.states, table).complete;
  }

  /** All of a table's columns, if they are known. */
  known(table: number): readonly string[] | undefined {
    return this.isComplete(table) ? this.shape(table).names : undefined;
  }

  /** The same, but only where they were listed, so that they hold for a query that rebuilds the table. */
  declared(table: number): readonly string[] | undefined {
    return this.shape(table).declared ? this.known(table) : undefined;
  }

  /** The table as a query sees it. A path has the columns of the table that is stored there. */
  columns(table: number): Column[] {
    const { fullName, sameLocationAs } = at(this.tables, table);
    const own = at(this.states, table);
    const { shape, effect, includes } =
      own.shape.names || sameLocationAs === undefined ? own : at(this.states, sameLocationAs);
    const tableFingerprint = hashText(fullName);
    return (shape.names ?? [STAR]).map((name) => {
      const origins = [originAt(table, name)];
      // A star's fingerprint is the table's, so that a column picked from it hashes as it would if it were listed.
      if (name !== STAR) return { name, origins, fingerprint: mix(tableFingerprint, hashText(name)) };
      const written = (effect.written ?? []).map((index) => at(this.strings.list, index));
      const star = {
        except: shape.except && new Set(shape.except),
        includes: new Set([...written, ...includes, ...own.includes]),
      };
      return { name, origins, fingerprint: tableFingerprint, star };
    });
  }

  change(table: number, change: ShapeChange, { file, line }: TaskPlace): void {
    const state = at(this.states, table);
    const { effect } = state;
    if (effect.changes) effect.changes.push(change);
    else effect.changes = [change];
    if (change.mode !== "alter") effect.definedAt = { file, line };
    this.apply(state, [change]);
  }

  /** `query` gives the table's columns, or with `widens` some of them. */
  create(
    table: number,
    query: readonly Column[],
    { widens, fields: typed }: Pick<Write, "widens" | "fields">,
    place: TaskPlace,
  ): void {
    const stars = query.filter((column) => column.star);
    const except = stars.length === 1 ? stars[0]?.star?.except : undefined;
    const names = query.map((column) => column.name);
    const paths =
      typed ??
      query.flatMap((column) => (column.star ? [] : underColumn(column.name, fieldsOfValue(column, this.fields))));
    const fields = paths.length > 0 ? paths : undefined;
    this.change(table, { mode: "create", names, except: except && [...except], widens, fields }, place);
  }

  /** Call it once the unit has made its last change to the table. */
  applyLater(table: number): void {
    const state = at(this.states, table);
    if (state.later.length > 0) this.apply(state, state.later);
    state.later = [];
  }

  fill(table: number, columns: readonly Column[], rowsFingerprint: number): void {
    const { effect } = at(this.states, table);
    const { written = [], fingerprints = [] } = effect;
    const positions = new Map<number, number>();
    written.forEach((name, position) => void positions.set(name, position));
    for (const column of columns) {
      const name = this.strings.indexOf(column.name);
      const position = positions.get(name) ?? written.length;
      positions.set(name, position);
      written[position] = name;
      fingerprints[position] = addHashes(fingerprints[position] ?? 0, column.fingerprint);
    }
    effect.written = written;
    effect.fingerprints = fingerprints;
    effect.rowsFingerprint = addHashes(effect.rowsFingerprint ?? 0, rowsFingerprint);
  }

  /** Takes back a column that was filled although the table lacks it. */
  forget(table: number, name: string): void {
    const { written = [], fingerprints = [] } = at(this.states, table).effect;
    const position = written.indexOf(this.strings.indexOf(name));
    if (position >= 0) for (const list of [written, fingerprints]) list.splice(position, 1);
  }

  /** A computed column's own sources were named where it was computed. */
  name(columns: readonly Column[]): void {
    for (let index = 0; index < columns.length; index++) {
      const { origins } = columns[index] as Column;
      for (let position = 0; position < origins.length; position++) {
        const { table, column, via } = origins[position] as Origin;
        if (via) break;
        if (table >= 0) this.nameColumn(table, column);
      }
    }
  }

  tag(table: number, column: string, tags: readonly string[]): void {
    const { effect } = at(this.states, table);
    effect.tags ??= [];
    for (const tag of tags) effect.tags.push([column, tag]);
  }

  /** `*` is any of them. */
  nameColumn(table: number, column: string): void {
    const state = this.states[table] as State;
    state.hasEdge ??= new Map();
    if (!state.hasEdge.has(column)) state.hasEdge.set(column, false);
  }

  noteField(table: number, column: string, field: string): void {
    const state = at(this.states, table);
    state.fields ??= new Map();
    const own = state.fields.get(column);
    if (own) own.add(field);
    else state.fields.set(column, new Set([field]));
  }

  /** An edge starts there. */
  mention(table: number, name: number): void {
    const state = this.states[table] as State;
    state.hasEdge?.set(this.strings.list[name] as string, true);
    if (state.complete) return;
    state.mentioned ??= new Set();
    state.mentioned.add(name);
  }

  effectOn(table: number): TableEffect {
    const { effect, mentioned, hasEdge, fields } = at(this.states, table);
    if (mentioned) effect.mentioned = [...mentioned];
    if (fields) {
      effect.fields = [];
      for (const [column, own] of fields) for (const field of own) effect.fields.push(`${column}#${field}`);
    }
    const onlyNamed = hasEdge && [...hasEdge.keys()].filter((column) => !hasEdge.get(column));
    if (onlyNamed?.length) effect.onlyNamed = onlyNamed;
    return effect;
  }

  private apply(state: State, changes: readonly ShapeChange[]): void {
    state.shape = changes.reduce(changed, state.shape);
    state.complete = isComplete(state.shape);
  }
}
