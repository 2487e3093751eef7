import { useMemo, useState } from "preact/hooks";
import type { Lineage } from "../../model/documents.ts";
import type { Side } from "../diagram/diagram.ts";
import { mergeLineage } from "../diagram/merge-lineage.ts";
import { Failure } from "../source/failure.ts";
import { useSource } from "../source/source.ts";
import { type Answer, useAnswer } from "../source/use-answer.ts";
import type { Walk } from "./walk.ts";

export const EDGE_LIMIT = 10_000;

interface Hop {
  table: string;
  direction: Side;
}

interface WalkedHop {
  hop: Hop;
  /** Absent where this commit has no such table. */
  walk?: Lineage;
}

interface Walks {
  base: Answer<Lineage>;
  path: Answer<Lineage>;
  hops: Answer<WalkedHop[]>;
  /** All of them as one. */
  walked?: Lineage;
  /** A walk had more edges than the limit. */
  overflowed: boolean;
  /** The last hop that was asked for, if it found nothing. */
  deadEnd?: Hop;
  mayHaveMore(table: string, side: Side): boolean;
  hop(table: string, side: Side): void;
}

/** The walk from the table, the chosen column's path, and each further hop that the user has asked for. */
export function useWalks({ table, direction, depth, indirect, trace }: Walk): Walks {
  const source = useSource();
  const finite = (hops: number | undefined): number | undefined => (Number.isFinite(hops) ? hops : undefined);
  const limit = EDGE_LIMIT;
  const [asked, setAsked] = useState<Hop[]>([]);

  const base = useAnswer(
    () => source.lineage({ table, direction, depth: finite(depth), indirect, limit }),
    [source, table, direction, depth, indirect],
  );
  const path = useAnswer(
    () => trace && source.lineage({ ...trace, depth: finite(trace.depth), direction, indirect, limit }),
    [source, trace?.table, trace?.column, trace?.depth, direction, indirect],
  );
  const walkHop = async (hop: Hop): Promise<WalkedHop> => {
    try {
      return { hop, walk: await source.lineage({ ...hop, depth: 1, indirect, limit }) };
    } catch (error) {
      if (error instanceof Failure && error.status === 404) return { hop };
      throw error;
    }
  };
  const hops = useAnswer(() => Promise.all(asked.map(walkHop)), [source, asked, indirect]);

  const found = useMemo(() => {
    const joined = joinedHops([base.latest, path.latest], hops.latest ?? []);
    const others = [...joined.map(({ walk }) => walk), ...(path.latest ? [path.latest] : [])];
    const explored = exploredSides(base.latest, direction, depth);
    for (const { hop } of joined) explored[hop.direction].add(hop.table);
    const last = joined.find(({ hop }) => hop === hops.latest?.at(-1)?.hop);
    return {
      walked: base.latest && mergeLineage(base.latest, others),
      overflowed: [base.latest, ...others].some((walk) => walk?.truncated && edgeCount(walk) >= limit),
      deadEnd: last?.walk.tables.some((edge) => edge.source) ? undefined : last?.hop,
      mayHaveMore: (name: string, side: Side) => !explored[side].has(name),
    };
  }, [base.latest, hops.latest, path.latest]);

  return { base, path, hops, ...found, hop: (name, side) => setAsked([...asked, { table: name, direction: side }]) };
}

/** The hops that start at a drawn table. Another direction, depth or commit may have taken a hop's table away. */
function joinedHops(walks: (Lineage | undefined)[], hops: WalkedHop[]): Required<WalkedHop>[] {
  const drawn = new Set(walks.flatMap((walk) => walk?.nodes.map(({ name }) => name) ?? []));
  return hops.flatMap(({ hop, walk }) => {
    if (!walk || !drawn.has(hop.table)) return [];
    for (const { name } of walk.nodes) drawn.add(name);
    return { hop, walk };
  });
}

function edgeCount({ tables, columns, indirect }: Lineage): number {
  return tables.length + columns.length + indirect.length;
}

/** The tables whose neighbours a walk has given in full: all but those at its last hop, if the depth cut it off. */
function exploredSides(
  walk: Lineage | undefined,
  direction: Walk["direction"],
  depth: number,
): Record<Side, Set<string>> {
  const explored = { upstream: new Set<string>(), downstream: new Set<string>() };
  if (!walk?.start) return explored;
  if (direction !== "downstream") explored.upstream.add(walk.start.table);
  if (direction !== "upstream") explored.downstream.add(walk.start.table);
  for (const edge of walk.tables) {
    const reached = edge.direction === "upstream" ? edge.source : edge.target;
    if (reached && edge.direction && (!walk.truncated || (edge.depth ?? 0) < depth)) {
      explored[edge.direction].add(reached);
    }
  }
  return explored;
}
