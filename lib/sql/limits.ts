/** Levels of brackets, CASE, subqueries, pipe stages and pivots. It also bounds the depth of the record. */
export const MAX_DEPTH = 200;

/** Characters in one text. */
export const MAX_LENGTH = 16 * 1024 * 1024;

/** SQL inside strings inside SQL: routine bodies and `EXECUTE IMMEDIATE`. */
export const MAX_QUOTING = 8;

/** Column references that lowering may repeat in one statement, as a PIVOT does for each of its values. */
export const MAX_EXPANSION = 1_000_000;

/** A text is lexed a window at a time. One ends with the first statement that takes it past this many tokens. */
export const WINDOW_TOKENS = 30_000;

/** Tokens in one statement, not counting the later rows of literals in VALUES. */
export const MAX_TOKENS = 200_000;

/** A text of more characters than this keeps only one of the statements that differ in their literals alone. */
export const LARGE_TEXT = 256 * 1024;

/** Characters of JSON that one text's statements may come to on a server, or where the text is inside another file. */
export const MAX_KEPT = 8_000_000;
/** Tokens of loops that may be read again, beyond one for each character of the text. Each level of nesting may double them. */
export const SPARE_LOOP_TOKENS = 100_000;
