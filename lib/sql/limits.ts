/** Levels of brackets, CASE, subqueries, pipe stages and pivots. It also bounds the depth of the record. */
export const MAX_DEPTH = 200;

/** Characters in one text. */
export const MAX_LENGTH = 16 * 1024 * 1024;

/** SQL inside strings inside SQL: routine bodies and `EXECUTE IMMEDIATE`. */
export const MAX_QUOTING = 8;

/** Column references that lowering may repeat in one statement, as a PIVOT does for each of its values. */
export const MAX_EXPANSION = 1_000_000;
