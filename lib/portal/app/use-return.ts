import { useEffect } from "preact/hooks";

/** Calls `onReturn` when the user comes back to the tab, perhaps from pushing or from saving a file. */
export function useReturn(onReturn: () => void): void {
  useEffect(() => {
    addEventListener("focus", onReturn);
    return () => removeEventListener("focus", onReturn);
  }, [onReturn]);
}
