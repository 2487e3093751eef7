import { commandAt } from "./clients/commands.ts";
import type { Syntax } from "./dialects.ts";
import {
  ABBREVIATIONS,
  AMPERSAND_VARIABLE,
  BRACKET_NAME,
  CLIENT_VARIABLE,
  CONTINUATION,
  DELIMITER,
  DOLLAR_TAG,
  FORMAT_NAME,
  INLINE_ROWS,
  JSON_KEY_AHEAD,
  NUMBER,
  PAIRS,
  PLACEHOLDER,
  PUNCTUATION,
  REST_OF_BATCH_END,
  SET_TERMINATOR,
  STAGE,
  STATEMENT_AHEAD,
  STRING_PREFIX,
  SYMBOLS,
  TYPED_PARAMETER,
  URL_REST,
  VERSIONED_COMMENT,
  WIDE_SPACE,
  WORD_CODES,
} from "./lexemes.ts";
import { MAX_LENGTH, MAX_TOKENS, WINDOW_TOKENS } from "./limits.ts";
import { dropLiteralRow } from "./literal-rows.ts";
import { alternativeQuotedEnd, blockCommentEnd, endOf, quotedEnd, tripleQuotedEnd } from "./quoting.ts";
import { Kind, Tokens } from "./tokens.ts";

const WORD_SLOTS = 1 << 15;
/** Words seen lately, by hash. Most words repeat, and a hit makes no new string. */
const recentWords: string[] = new Array(WORD_SLOTS).fill("");

/**
 * The engine's one copy of a string, which is what it makes of a property's name. Two such strings compare by address,
 * and neither keeps the source that it was sliced from alive.
 */
function interned(text: string): string {
  const holder: Record<string, true> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0] ?? text;
}

/** 0 outside the text. One read past its end would have V8 compile that read, for good, as a slow call. */
const codeAt = (text: string, at: number): number => (at >= 0 && at < text.length ? text.charCodeAt(at) : 0);

export function lex(text: string, syntax: Syntax): Tokens {
  return new Lexer(text, syntax, 1, MAX_LENGTH).run();
}

/** The first window of a text's tokens, which for most texts is all of them. */
export function lexWindow(text: string, syntax: Syntax, firstLine = 1): Tokens {
  return new Lexer(text, syntax, firstLine, WINDOW_TOKENS).run();
}

class Lexer {
  private readonly text: string;
  private readonly syntax: Syntax;
  private readonly windowTokens: number;
  private tokens: Tokens;
  private readonly openBrackets: number[] = [];
  private line: number;
  /** Set by MySQL's `DELIMITER //`. */
  private delimiter = "";
  /** psql's `\copy` ends with its line. */
  private endsWithLine = false;
  private statementStart = 0;
  private resumeAt = 0;
  /** The token that closes the last row of VALUES. */
  private rowEnd = -1;
  private inVersionedComment = false;
  /** The line of the statement, once it has too many tokens to keep. */
  private excessLine = 0;

  constructor(text: string, syntax: Syntax, firstLine: number, windowTokens: number) {
    this.windowTokens = windowTokens;
    this.text = text;
    this.syntax = syntax;
    this.tokens = new Tokens(text);
    this.line = firstLine;
  }

  run(): Tokens {
    const end = this.scan();
    if (this.excessLine > 0) this.endStatement(Kind.Punctuation, end, end);
    const { tokens } = this;
    tokens.push(Kind.End, end, end, tokens.lines[tokens.count - 1] ?? this.line, "");
    if (end < this.text.length) tokens.rest = () => this.nextWindow(end);
    return tokens;
  }

  /** Nothing may follow the loop: V8 can compile it before such code has ever run, and then bails out at every call. */
  private scan(): number {
    const { text } = this;
    let at = this.resumeAt;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      if (code <= 32) {
        if (code === 10) {
          if (this.endsWithLine && this.openBrackets.length === 0) this.endLine(at);
          this.line++;
        }
        at++;
      } else if (this.tokens.count > this.windowTokens && this.endsWindow(at)) break;
      else if (this.delimiter !== "" && text.startsWith(this.delimiter, at)) {
        at = this.endStatement(Kind.BatchEnd, at, at + this.delimiter.length);
      } else if (this.tokens.count === this.statementStart && this.command(at)) at = this.resumeAt;
      else if (code >= 128) at = WIDE_SPACE.test(text.charAt(at)) ? at + 1 : this.word(at);
      else if (code >= 48 && code <= 57) at = this.number(at);
      else if (WORD_CODES[code] !== 0) at = this.word(at);
      else at = this.symbol(at, code);
    }
    return at;
  }

  private nextWindow(at: number): Tokens {
    this.tokens = new Tokens(this.text);
    this.statementStart = 0;
    this.rowEnd = -1;
    this.resumeAt = at;
    return this.run();
  }

  private endsWindow(at: number): boolean {
    const { tokens, statementStart } = this;
    if (tokens.count === statementStart) return tokens.kinds[statementStart - 1] !== Kind.Flow;
    // T-SQL's dumps have no semicolons.
    const endsRow =
      this.rowEnd === tokens.count - 1 && this.openBrackets.length === 0 && this.syntax.optionalSemicolons;
    if (endsRow && this.startsLine() && /^insert\s/i.test(this.text.slice(at, at + 7))) {
      this.endStatement(Kind.Punctuation, at, at);
      return true;
    }
    if (tokens.count - statementStart > MAX_TOKENS) {
      this.excessLine ||= tokens.lines[statementStart] ?? this.line;
      tokens.truncate(statementStart + 1);
      this.openBrackets.length = 0;
    }
    return false;
  }

  /** Takes a command to the client, if one starts here, and sets `resumeAt`. */
  private command(at: number): boolean {
    const startsStatement = this.tokens.count === this.statementStart;
    const command = this.startsLine() ? commandAt(this.text, at, this.syntax, startsStatement) : undefined;
    if (command === undefined) return false;
    const { action, end } = command;
    this.endsWithLine ||= action === "sql";
    if (action === "keep") this.endStatement(Kind.Punctuation, this.emit(Kind.ClientCommand, at, end, ""), end);
    if (action !== "sql") this.resumeAt = this.countLines(at, end);
    return action !== "sql";
  }

  /** SQL*Plus goes on past a line that ends in `-`. */
  private endLine(at: number): void {
    const { tokens } = this;
    if (tokens.words[tokens.count - 1] === "-") tokens.truncate(tokens.count - 1);
    else this.endStatement(Kind.Punctuation, at, at);
  }

  private word(start: number): number {
    const { text } = this;
    let end = start;
    let hash = 0;
    let code = text.charCodeAt(end);
    for (; code < 128 && WORD_CODES[code] !== 0; code = codeAt(text, ++end)) hash = (hash * 31 + (code | 32)) | 0;
    if (
      code >= 128 ||
      code === 36 ||
      code === 123 ||
      code === 35 ||
      code === 38 ||
      (code === 60 && text.charCodeAt(end + 1) === 37)
    )
      return this.unusualWord(start, end, Kind.Word);

    let word = recentWords[hash & (WORD_SLOTS - 1)] ?? "";
    let same = word.length === end - start;
    for (let at = start; same && at < end; at++) same = word.charCodeAt(at - start) === WORD_CODES[text.charCodeAt(at)];
    if (!same) {
      word = interned(text.slice(start, end).toLowerCase());
      recentWords[hash & (WORD_SLOTS - 1)] = word;
    }

    if ((code === 39 || (code === 34 && this.syntax.doubleQuotedStrings)) && STRING_PREFIX.test(word)) {
      return this.string(start, end, word);
    }
    if (code === 58 && this.matches(URL_REST, end)) return this.emit(Kind.String, start, URL_REST.lastIndex, "");
    if (word === "go" && this.isBatchEnd(word, end)) return this.endStatement(Kind.BatchEnd, start, this.lineEnd(end));
    if (word === "go" && this.syntax.batchEnds.has(word) && this.tokens.count === this.statementStart)
      return this.endStatement(Kind.BatchEnd, start, end);
    if (this.syntax.engines && word === "format" && this.startsInlineRows(end)) {
      this.matches(INLINE_ROWS, end);
      return this.countLines(end, this.endStatement(Kind.Punctuation, end, INLINE_ROWS.lastIndex));
    }
    if (word === "delimiter" && this.tokens.count === this.statementStart) {
      const delimiter = this.matches(DELIMITER, end) ? text.slice(end, DELIMITER.lastIndex).trim() : undefined;
      if (delimiter !== undefined) {
        this.delimiter = delimiter === ";" ? "" : delimiter;
        return DELIMITER.lastIndex;
      }
    }
    return this.emit(Kind.Word, start, end, word.length === 3 ? this.unabbreviated(word, code) : word);
  }

  /** ClickHouse's `INSERT INTO t FORMAT CSV`, whose rows are no SQL. */
  private startsInlineRows(at: number): boolean {
    if (this.tokens.words[this.statementStart] !== "insert" || this.openBrackets.length > 0) return false;
    return !this.tokens.words.includes("select", this.statementStart) && this.matches(FORMAT_NAME, at);
  }

  private unabbreviated(word: string, next: number): string {
    const { tokens, syntax } = this;
    const applies = syntax.abbreviations || (tokens.count === this.statementStart && syntax.clients.includes("bteq"));
    return (applies && next !== 46 && tokens.words[tokens.count - 1] !== "." && ABBREVIATIONS.get(word)) || word;
  }

  /** A word with `$`, `#`, placeholders or letters beyond ASCII. */
  private unusualWord(start: number, from: number, kind: number): number {
    const { text } = this;
    let end = from;
    while (end < text.length) {
      const code = text.charCodeAt(end);
      if (code >= 128 ? !WIDE_SPACE.test(text.charAt(end)) : WORD_CODES[code] !== 0) end++;
      else if (this.matches(PLACEHOLDER, end)) end = PLACEHOLDER.lastIndex;
      else if (code === 38 && this.ampersandEnd(end) > end) end = this.ampersandEnd(end);
      else if (this.delimiter !== "" && text.startsWith(this.delimiter, end)) break;
      else if (code === 36 && !(this.syntax.dollarQuotes && text.charCodeAt(end + 1) === 36)) end++;
      else if (code === 35 && this.syntax.hash === "name") end++;
      else break;
    }
    const spelling = CLIENT_VARIABLE[this.syntax.ampersands ?? "snowsql"];
    const word = text.slice(start, end).toLowerCase();
    return this.emit(
      kind,
      start,
      end,
      word.replace(spelling, (...names) => `\${${names.slice(1).find(Boolean)}}`),
    );
  }

  /** Past `&name`, in the dialects that have no such operator. */
  private ampersandEnd(at: number): number {
    const pattern = this.syntax.ampersands && AMPERSAND_VARIABLE[this.syntax.ampersands];
    return pattern && this.matches(pattern, at) ? pattern.lastIndex : at;
  }

  private number(start: number): number {
    const { text } = this;
    let end = start;
    let code = text.charCodeAt(end);
    while (code >= 48 && code <= 57) code = codeAt(text, ++end);
    if (code === 46 || this.isWordAt(end)) {
      this.matches(NUMBER, start);
      end = NUMBER.lastIndex;
      // Some dialects let a name start with digits: `2024_sales`.
      if (this.isWordAt(end) && !text.slice(start, end).includes(".")) return this.word(start);
    }
    return this.emit(Kind.Number, start, end, "");
  }

  private string(start: number, quoteAt: number, prefix: string): number {
    const { text, syntax } = this;
    const quote = text.charCodeAt(quoteAt);
    const isTriple = text.charCodeAt(quoteAt + 1) === quote && text.charCodeAt(quoteAt + 2) === quote;
    if (isTriple && syntax.tripleQuotes) return this.quoted(Kind.String, start, tripleQuotedEnd(text, quoteAt));
    if (prefix.endsWith("q")) return this.quoted(Kind.String, start, alternativeQuotedEnd(text, quoteAt));
    const escapes = prefix === "r" && !syntax.tripleQuotes ? false : prefix === "e" || syntax.backslashEscapes;
    return this.quoted(Kind.String, start, quotedEnd(text, quoteAt, quote, escapes));
  }

  private symbol(at: number, code: number): number {
    const { text, syntax, tokens } = this;
    const next = codeAt(text, at + 1);
    const symbol = SYMBOLS[code] ?? "";
    switch (code) {
      case 44: // ,
        return this.emit(Kind.Punctuation, at, at + 1, ",");
      case 40: // (
        this.openBrackets.push(tokens.count);
        return this.emit(Kind.Punctuation, at, at + 1, "(");
      case 41: // )
      case 93: // ]
      case 125: {
        const opener = this.openBrackets.pop();
        this.emit(Kind.Punctuation, at, at + 1, symbol);
        if (opener !== undefined) this.close(opener);
        return at + 1;
      }
      case 33: // !
      case 58: // :
        if (this.command(at)) return this.resumeAt;
        break;
      case 38: // &
      case 60: // <
        if (this.matches(PLACEHOLDER, at) || this.ampersandEnd(at) > at) return this.unusualWord(at, at, Kind.Word);
        break;
      case 42: // *
        if (!this.inVersionedComment || next !== 47) break;
        this.inVersionedComment = false;
        return at + 2;
      case 46: // .
        if (next >= 48 && next <= 57 && !this.followsOperand(at)) return this.number(at);
        return this.emit(Kind.Punctuation, at, at + 1, ".");
      case 39: // '
        return this.string(at, at, "");
      case 34: // "
        if (syntax.doubleQuotedStrings) return this.string(at, at, "");
        return this.quoted(Kind.QuotedName, at, quotedEnd(text, at, code, false));
      case 96: // `
        return this.quoted(Kind.QuotedName, at, quotedEnd(text, at, code, false));
      case 91: // [
        if (this.isBracketName(at)) return this.quoted(Kind.QuotedName, at, quotedEnd(text, at, 93, false));
        this.openBrackets.push(tokens.count);
        break;
      case 123: // {
        if (next === 37 || next === 35 || next === 123) return this.emit(Kind.Jinja, at, at + 2, "");
        if (this.matches(PLACEHOLDER, at)) return this.unusualWord(at, at, Kind.Word);
        if (syntax.clickhouseExpressions && this.matches(TYPED_PARAMETER, at)) {
          const name = text.slice(at + 1, text.indexOf(":", at)).trim();
          return this.emit(Kind.Word, at, TYPED_PARAMETER.lastIndex, `\${${name.toLowerCase()}}`);
        }
        this.openBrackets.push(tokens.count);
        break;
      case 59: // ;
        return this.skipCopyData(this.statementStart, this.endStatement(Kind.Punctuation, at, at + 1));
      case 45: // -
        if (next === 45) return this.lineComment(at);
        if (syntax.ampersands === "sqlplus" && this.matches(CONTINUATION, at)) return at + 1;
        if (next === 62 && this.isFlow(at)) return this.endStatement(Kind.Flow, at, at + 3);
        break;
      case 47: // /
        if (next === 42) return this.blockComment(at);
        if (next === 47 && syntax.slashComments) return this.lineEnd(at);
        if (this.isBatchEnd(symbol, at + 1)) return this.endStatement(Kind.BatchEnd, at, at + 1);
        break;
      case 35: // #
        if (this.isHashComment(at)) return this.lineEnd(at);
        if (syntax.hash === "operator") break;
        if (next === 35 || this.isWordAt(at + 1)) return this.unusualWord(at, at + 2, Kind.Word);
        break;
      case 36: // $
        if (this.matches(PLACEHOLDER, at)) return this.unusualWord(at, at, Kind.Word);
        if (syntax.dollarQuotes && this.matches(DOLLAR_TAG, at)) {
          const body = DOLLAR_TAG.lastIndex;
          return this.quoted(Kind.String, at, endOf(text, text.slice(at, body), body));
        }
        return this.unusualWord(at, at + 1, Kind.Variable);
      case 64: // @
        if (syntax.stages && this.matches(STAGE, at)) return this.emit(Kind.Variable, at, STAGE.lastIndex, "@");
        if (this.isWordAt(at + 1) || next === 36) return this.unusualWord(at, at + 1, Kind.Variable);
        if (next === 64 && this.isWordAt(at + 2)) return this.unusualWord(at, at + 2, Kind.Variable);
        if (this.isBatchEnd(symbol, at + 1)) return this.endStatement(Kind.BatchEnd, at, at + 1);
        break;
      case 92: // \
        if (this.isWordAt(at + 1) || this.startsLine()) return this.clientCommand(at);
    }
    // `<=>` and `|>>` hold no arrow or pipe.
    const isOperator =
      (code === 61 && text.charCodeAt(at - 1) === 60) || (code === 124 && text.charCodeAt(at + 2) === 62);
    const pair = next < 128 && !isOperator ? PAIRS.get(code * 128 + next) : undefined;
    if (pair !== undefined) return this.emit(pair === "->" ? Kind.Operator : Kind.Punctuation, at, at + 2, pair);
    return this.emit(PUNCTUATION[code] === 1 ? Kind.Punctuation : Kind.Operator, at, at + 1, symbol);
  }

  private close(opener: number): void {
    const { tokens } = this;
    tokens.closers[opener] = tokens.count - 1;
    const before = tokens.words[opener - 1];
    const isLaterRow = before === "," && this.rowEnd === opener - 2;
    if (isLaterRow && tokens.count - this.statementStart > this.windowTokens && dropLiteralRow(tokens, opener)) return;
    if (isLaterRow || before === "values") this.rowEnd = tokens.count - 1;
  }

  /** psql's meta-commands run to the end of the line. */
  private clientCommand(at: number): number {
    const command = /^\w*/.exec(this.text.slice(at + 1, at + 16))?.[0].toLowerCase() ?? "";
    if (command === "copy") {
      this.endsWithLine = true;
      return at + 1;
    }
    const end = this.lineEnd(at);
    if (command === "u" && this.syntax.clients.includes("mysql")) {
      this.endsWithLine = true;
      return this.emit(Kind.Word, at, at + 2, "use");
    }
    if (command === "gset") return this.endStatement(Kind.KeepColumns, at, end);
    if (/^(?:g|gx|gexec|watch|crosstabview)$/.test(command)) this.endStatement(Kind.Punctuation, at, at);
    if (command !== "gexec") return end;
    this.emit(Kind.ClientCommand, at, end, "");
    return this.endStatement(Kind.Punctuation, end, end);
  }

  /** The rows after `COPY t FROM stdin;` run to a line that holds `\.`. */
  private skipCopyData(statementStart: number, at: number): number {
    const { words } = this.tokens;
    if (words[statementStart] !== "copy" || !words.includes("stdin", statementStart)) return at;
    const end = endOf(this.text, "\n\\.", at);
    return end < 0 ? at : this.countLines(at, end);
  }

  /** A notebook's cells need no semicolon between them. */
  private lineComment(at: number): number {
    if (this.text.startsWith("-- COMMAND ----------", at)) this.endStatement(Kind.Punctuation, at, at);
    else if (this.text.charCodeAt(at + 2) === 35 && this.matches(SET_TERMINATOR, at)) {
      const terminator = this.text.slice(at + 17, SET_TERMINATOR.lastIndex).trim();
      this.delimiter = terminator === ";" ? "" : terminator;
    }
    return this.lineEnd(at);
  }

  private blockComment(at: number): number {
    if (this.syntax.clients.includes("mysql") && this.matches(VERSIONED_COMMENT, at)) {
      // Elsewhere a comment may start with `! ` to say that it matters.
      this.inVersionedComment = this.syntax.definitionsMatchByName || this.text.charCodeAt(at + 3) !== 32;
      if (this.inVersionedComment) return VERSIONED_COMMENT.lastIndex;
    }
    const end = blockCommentEnd(this.text, at, this.syntax.nestedComments);
    return end < 0 ? this.quoted(Kind.Unclosed, at, end) : this.countLines(at, end);
  }

  private isBracketName(at: number): boolean {
    const { bracketNames } = this.syntax;
    if (bracketNames !== "guess") return bracketNames;
    const previous = this.tokens.words[this.tokens.count - 1];
    return previous !== "array" && previous !== ">" && !this.followsOperand(at) && this.matches(BRACKET_NAME, at);
  }

  private isFlow(at: number): boolean {
    const { flows } = this.syntax;
    if (flows === false || this.openBrackets.length > 0 || !this.text.startsWith("->>", at)) return false;
    return flows === true ? !this.matches(JSON_KEY_AHEAD, at + 3) : this.matches(STATEMENT_AHEAD, at + 3);
  }

  private isHashComment(at: number): boolean {
    const { hash } = this.syntax;
    if (hash !== "guess") return hash === "comment";
    return this.tokens.count === this.statementStart || !(this.text.charCodeAt(at + 1) > 32);
  }

  private isBatchEnd(word: string, end: number): boolean {
    const { batchEnds, declareSections } = this.syntax;
    const alone =
      this.startsLine() && (batchEnds.has(word) || (declareSections && this.tokens.count === this.statementStart));
    return alone && this.matches(REST_OF_BATCH_END, end);
  }

  private startsLine(): boolean {
    return this.tokens.lines[this.tokens.count - 1] !== this.line;
  }

  private followsOperand(at: number): boolean {
    return this.isWordAt(at - 1) || ')]`"}'.includes(this.text.charAt(at - 1) || " ");
  }

  private isWordAt(at: number): boolean {
    const code = codeAt(this.text, at);
    return code >= 128 ? !WIDE_SPACE.test(this.text.charAt(at)) : WORD_CODES[code] !== 0;
  }

  private matches(pattern: RegExp, at: number): boolean {
    pattern.lastIndex = at;
    return pattern.test(this.text);
  }

  private lineEnd(at: number): number {
    const end = this.text.indexOf("\n", at);
    return end < 0 ? this.text.length : end;
  }

  private countLines(start: number, end: number): number {
    for (let at = start; at < end; at++) if (this.text.charCodeAt(at) === 10) this.line++;
    return end;
  }

  /** What is never closed takes the rest of the text, since nothing says where it was meant to end. */
  private quoted(kind: number, start: number, end: number): number {
    if (end < 0) return this.emit(Kind.Unclosed, start, this.text.length, "");
    return this.countLines(start, this.emit(kind, start, end, ""));
  }

  private endStatement(kind: number, start: number, end: number): number {
    if (this.excessLine > 0) {
      this.tokens.truncate(this.statementStart);
      this.tokens.push(Kind.Excess, start, start, this.excessLine, "");
      this.excessLine = 0;
    }
    this.emit(kind, start, end, ";");
    this.openBrackets.length = 0;
    this.endsWithLine = false;
    this.statementStart = this.tokens.count;
    return end;
  }

  private emit(kind: number, start: number, end: number, word: string): number {
    this.tokens.push(kind, start, end, this.line, word);
    return end;
  }
}
