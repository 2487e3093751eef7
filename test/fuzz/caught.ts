import type { Lineage } from "../../lib/index.ts";

/** The tracer's stated limits, which it throws. */
const LIMIT = /the statement handles more than [\d,]+ columns|a FROM clause has more than [\d,]+ sources/;

/** Throws again what a reader or the tracer threw, which a lineage document holds only as a note. */
export function throwCaught({ diagnostics, untraced }: Lineage) {
  const unread = diagnostics.find(({ code }) => code === "HW-FILE-001");
  if (unread) throw new Error(unread.message);
  const lost = untraced.find(({ reason }) => reason.includes("its columns were not traced: ") && !LIMIT.test(reason));
  if (lost) throw new Error(lost.reason);
}
