import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Failure, type Progress, StillExtracting } from "./failure.ts";

const POLL_MILLISECONDS = 1000;

export interface Answer<Value> {
  /** The answer to the present question. */
  value?: Value;
  /** That, or while it loads the answer before it, so that a page need not flash. A failure or a 202 clears it. */
  latest?: Value;
  progress?: Progress;
  failure?: Failure;
  retry(): void;
}

/** Calls `load` when `inputs` change, and again while the server is still extracting. A late reply is dropped. */
export function useAnswer<Value>(load: () => Promise<Value> | undefined, inputs: readonly unknown[]): Answer<Value> {
  const [attempt, setAttempt] = useState(0);
  const question = useMemo(() => ({}), [...inputs, attempt]);
  const [reply, setReply] = useState<{ question: object } & Partial<Answer<Value>>>();
  const latest = useRef<Value | undefined>(undefined);

  useEffect(() => {
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const ask = async (): Promise<void> => {
      try {
        const value = await load();
        if (isCurrent) setReply({ question, value });
      } catch (error) {
        if (!isCurrent) return;
        if (error instanceof StillExtracting) {
          setReply({ question, progress: error.progress });
          timer = setTimeout(ask, POLL_MILLISECONDS);
        } else setReply({ question, failure: Failure.from(error) });
      }
    };
    ask();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [question]);

  const current = reply?.question === question ? reply : undefined;
  if (current) latest.current = current.value;
  return { ...current, latest: latest.current, retry: () => setAttempt(attempt + 1) };
}
