import { at } from "../../model/collections.ts";
import { type Gap, gapOf } from "../../model/gap.ts";
import { addHashes, hashText, mix } from "../../model/hash.ts";
import { detailOf, detailText, type EdgeDetail, fieldsText } from "../edge-detail.ts";
import {
  AMBIGUOUS,
  type EdgeRows,
  EdgeWriter,
  FIELDS_PASS,
  Field,
  MASKED,
  NAMES_PASS,
  NAMES_UNSURE,
  ROW_KINDS,
  setCell,
} from "../edge-rows.ts";
import { type Graph, type GraphTable, NONE, STAR, type TaskPlace } from "../graph.ts";
import type { Strings } from "../strings.ts";
import { type Computation, type Origin, UNKNOWN } from "./origins.ts";
import type { Column, Usage } from "./relation.ts";
import type { Shapes } from "./shapes.ts";
import { stepsOf } from "./steps.ts";

const [TABLE, COPY, EXPRESSION, CONSTANT] = [
  ROW_KINDS.indexOf("table"),
  ROW_KINDS.indexOf("copy"),
  ROW_KINDS.indexOf("expression"),
  ROW_KINDS.indexOf("constant"),
];

/** One write, while its edges are being recorded. */
interface Destination {
  target: number;
  write: TaskPlace;
  /** The task's rows so far, by a hash of the edge. */
  seen: Map<number, number>;
  /** The tables read, each with the line where it is first named. */
  sources: Map<number, number>;
}

/** One `STRUCT(…)` may have thousands of fields, and the edge of each would repeat all its text. */
const MAX_FIELD_EXPRESSION = 1000;

const shortened = (text: string): string =>
  text.length > MAX_FIELD_EXPRESSION ? `${text.slice(0, MAX_FIELD_EXPRESSION).replace(/\p{Surrogate}$/u, "")}…` : text;

const withName = (names: string[] = [], name: string): string[] => (names.includes(name) ? names : [...names, name]);

/** Turns traced writes into rows, and says what each left in doubt. */
export class EdgeRecorder {
  readonly rows = new EdgeWriter();
  readonly starExceptions: Graph["starExceptions"] = {};
  readonly untraced = new Map<string, TaskPlace & Gap>();
  /** The rows of each task that still has steps to come, since a MERGE or a script can give one edge twice. */
  private readonly seen = new Map<number, Destination["seen"]>();
  /** What does not tell one edge from another, and so is added to the rows last. */
  private readonly lateDetails = new Map<number, EdgeDetail>();
  private readonly fieldsRead = new Map<number, Set<string>>();
  private lastFile = 0;
  private lastNote: { gap: Gap; noted: TaskPlace & Gap } | undefined;
  private lastShortened: { via: Computation; text: number } | undefined;
  private readonly tables: readonly GraphTable[];
  private readonly strings: Strings;
  private readonly shapes: Shapes;

  constructor(tables: readonly GraphTable[], strings: Strings, shapes: Shapes) {
    this.tables = tables;
    this.strings = strings;
    this.shapes = shapes;
  }

  /** `obscured` is a table whose columns the gap leaves unknown. */
  note({ task, file, line }: TaskPlace, gap: Gap, obscured = NONE): TaskPlace & Gap {
    // A doubt is noted for each origin that has it, and those come together.
    if (this.lastNote?.gap !== gap || this.lastNote.noted.task !== task) {
      const key = `${task} ${gap.reason}`;
      this.lastNote = { gap, noted: this.untraced.get(key) ?? { task, file, line, ...gap } };
      this.untraced.set(key, this.lastNote.noted);
    }
    const { noted } = this.lastNote;
    if (obscured !== NONE) noted.obscures = withName(noted.obscures, at(this.tables, obscured).name);
    return noted;
  }

  /** Where a gap comes of unknown columns and names no table, its cause is those of `tables` that are not fully known. */
  noteAmong(place: TaskPlace, gap: Gap, tables: Iterable<number>, obscured = NONE): void {
    const noted = this.note(place, gap, obscured);
    if (gap.kind !== "unknown-columns" || gap.subject !== undefined) return;
    for (const name of gap.unlisted ?? []) noted.unlisted = withName(noted.unlisted, name);
    for (const table of gap.unlisted?.length ? [] : tables)
      if (!this.shapes.isComplete(table)) noted.unlisted = withName(noted.unlisted, at(this.tables, table).name);
  }

  endTask(task: number): void {
    this.seen.delete(task);
  }

  /** Records a write to `target`, or a read with no write where that is NONE. */
  record(target: number, columns: readonly Column[], usages: Iterable<Usage>, write: TaskPlace): void {
    const seen = this.seen.get(write.task) ?? new Map<number, number>();
    this.seen.set(write.task, seen);
    const into: Destination = { target, write, seen, sources: new Map() };
    let rowsFingerprint = 0;
    for (const usage of usages) {
      rowsFingerprint = addHashes(rowsFingerprint, usage.fingerprint);
      this.recordUsage(usage, into);
    }
    const named = columns.filter((column) => !column.star);
    const stars = columns.length - named.length;
    for (const column of columns) {
      const row = this.rows.count;
      this.recordColumn(column, stars > 1 ? NAMES_UNSURE : 0, into);
      if (column.star && this.rows.count > row) this.recordExceptions(column, named, row);
    }
    for (const [table, line] of into.sources) {
      this.add(into, TABLE, table, NONE, NONE, NONE, { task: write.task, file: write.file, line });
      rowsFingerprint = addHashes(rowsFingerprint, hashText(at(this.tables, table).fullName));
    }
    if (target === NONE) return;
    if (into.sources.size === 0) this.add(into, TABLE, NONE, NONE, NONE, NONE, write);
    this.shapes.fill(target, columns, rowsFingerprint);
  }

  private recordUsage({ reads, indirect }: Usage, into: Destination): void {
    const { write, sources } = into;
    for (const { table, file, line } of reads) {
      const here = file === write.file ? line : write.line;
      sources.set(table, Math.min(here, sources.get(table) ?? here));
    }
    for (const { origins, use, place } of indirect) {
      const kind = ROW_KINDS.indexOf(use);
      for (let index = 0; index < origins.length; index++) {
        const origin = origins[index] as Origin;
        if (origin.doubt) this.noteDoubt(place.task === write.task ? place : write, origin.doubt, origin.table, into);
        if (origin.table < 0) continue;
        const bits = origin.doubt ? kind | AMBIGUOUS : kind;
        const row = this.add(into, bits, origin.table, this.sourceName(origin), NONE, NONE, place);
        if (origin.field) this.fieldsRead.set(row, (this.fieldsRead.get(row) ?? new Set<string>()).add(origin.field));
      }
    }
  }

  private recordColumn(column: Column, unsure: number, into: Destination): void {
    const { target, write, sources } = into;
    const { star } = column;
    const name = target === NONE ? NONE : this.strings.indexOf(column.name);
    let firstRow = NONE;
    let sourceless: Set<string> | undefined;
    for (let index = 0; index < column.origins.length; index++) {
      const origin = column.origins[index] as Origin;
      const { table, via } = origin;
      const place = via ?? write;
      if (star || origin.doubt || origin.column === STAR)
        this.noteGaps(origin, column, place.task === write.task ? place : write, into);
      if (origin.tags && target !== NONE)
        this.shapes.tag(target, column.name + (origin.into ? `.${origin.into}` : ""), origin.tags);
      if (origin.into && !star && target !== NONE) {
        this.shapes.noteField(target, column.name, origin.into);
        if (table < 0) sourceless = (sourceless ?? new Set<string>()).add(origin.into);
      }
      if (table === UNKNOWN || (table === NONE && (target === NONE || origin.into))) continue;
      // The target of an UPDATE is a source only if one of its values is.
      if (table !== NONE && !sources.has(table)) sources.set(table, write.line);
      let bits = (table === NONE ? CONSTANT : via ? EXPRESSION : COPY) | (origin.doubt ? AMBIGUOUS : 0);
      if (star && !star.renamed && !star.pattern && origin.column === STAR && !via) bits |= NAMES_PASS | unsure;
      if (origin.masked) bits |= MASKED;
      if (origin.intact && !star) bits |= FIELDS_PASS;
      const targetField = star ? undefined : origin.into;
      const detail = origin.field || targetField ? this.strings.indexOf(fieldsText(origin.field, targetField)) : NONE;
      const expression = !via ? NONE : detail === NONE ? this.strings.indexOf(via.text) : this.fieldExpression(via);
      const row = this.add(into, bits, table, this.sourceName(origin), name, expression, place, detail);
      if (firstRow === NONE) firstRow = row;
      if (origin.trail) this.lateDetail(row).steps ??= stepsOf(origin);
    }
    if (sourceless && firstRow !== NONE) this.lateDetail(firstRow).sourcelessFields = [...sourceless];
  }

  private fieldExpression(via: Computation): number {
    if (this.lastShortened?.via !== via) this.lastShortened = { via, text: this.strings.indexOf(shortened(via.text)) };
    return this.lastShortened.text;
  }

  private lateDetail(row: number): EdgeDetail {
    const detail = this.lateDetails.get(row) ?? {};
    this.lateDetails.set(row, detail);
    return detail;
  }

  finish(): EdgeRows {
    const rows = this.rows.finish();
    for (const [row, fields] of this.fieldsRead) this.lateDetail(row).fieldsRead = [...fields];
    for (const [row, late] of this.lateDetails) {
      const detail = { ...detailOf({ edges: rows, strings: this.strings.list }, row), ...late };
      setCell(rows, row, Field.detail, this.strings.indexOf(detailText(detail)));
    }
    return rows;
  }

  /** A name that is listed beside a star, or left out of it, does not come along the star's edges. */
  private recordExceptions({ star }: Column, named: readonly Column[], firstRow: number): void {
    const names = [...new Set([...(star?.except ?? []), ...named.map(({ name }) => name)])];
    for (let row = firstRow; row < this.rows.count && names.length > 0; row++) this.starExceptions[row] = names;
  }

  private sourceName({ table, column, doubt, field }: Origin): number {
    if (table === NONE) return NONE;
    const name = this.strings.indexOf(column);
    if (!doubt) this.shapes.mention(table, name);
    if (field && !doubt && column !== STAR) this.shapes.noteField(table, column, field);
    return name;
  }

  /** Gives its row, which may be an earlier one. */
  private add(
    { target, seen }: Destination,
    bits: number,
    source: number,
    sourceName: number,
    targetName: number,
    expression: number,
    { task, file, line }: TaskPlace,
    detail = NONE,
  ): number {
    const row = [
      source,
      sourceName,
      target,
      targetName,
      bits,
      expression,
      task,
      this.fileIndex(file),
      line,
      detail,
    ] as const;
    let slot = mix(mix(mix(mix(mix(source, sourceName), target), targetName), bits), expression + (detail << 12));
    for (let earlier = seen.get(slot); earlier !== undefined; earlier = seen.get(++slot))
      if (this.rows.isSameEdge(earlier, row)) return earlier;
    seen.set(slot, this.rows.count);
    this.rows.add(row);
    return this.rows.count - 1;
  }

  private fileIndex(file: string): number {
    if (this.strings.list[this.lastFile] !== file) this.lastFile = this.strings.indexOf(file);
    return this.lastFile;
  }

  /** A doubt about a constant, or a value with no known source, may be due to any table that is read. */
  private noteDoubt(place: TaskPlace, doubt: Gap, source: number, into: Destination, obscured = NONE): void {
    this.noteAmong(place, doubt, source >= 0 ? [source] : source === NONE ? into.sources.keys() : [], obscured);
  }

  private noteGaps({ table, column, via, doubt }: Origin, output: Column, place: TaskPlace, into: Destination): void {
    const obscured = output.star ? into.target : NONE;
    if (doubt) this.noteDoubt(place, doubt, table, into, table === UNKNOWN ? obscured : NONE);
    if (table >= 0 && column === STAR) {
      const { name } = at(this.tables, table);
      const reason = `${via ? "a whole row of" : "SELECT * over"} ${name}, whose columns are not known`;
      const gap = gapOf("unknown-columns", reason, name);
      this.note(place, via ? gap : { ...gap, cause: { starOver: name } }, obscured);
    } else if (output.star && via && table !== UNKNOWN && !isStarOverTable(output))
      this.note(
        place,
        gapOf("unknown-columns", `the columns that ${via.text.slice(0, 80)} gives are not known`),
        obscured,
      );
  }
}

/** In `SELECT * FROM t UNION ALL SELECT 1, a + b`, the gap is the columns of `t`, and not those of each expression. */
const isStarOverTable = ({ origins }: Column): boolean =>
  origins.some(({ table, column }) => table >= 0 && column === STAR);
