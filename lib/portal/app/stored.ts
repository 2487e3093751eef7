interface Stored {
  get(): string | undefined;
  set(value: string | undefined): void;
}

/** A value in the browser's storage, or only in memory where that is refused, as it is to a sandboxed CI artifact. */
export function stored(area: "localStorage" | "sessionStorage", key: string): Stored {
  let fallback: string | undefined;
  return {
    get() {
      try {
        return window[area].getItem(key) ?? undefined;
      } catch {
        return fallback;
      }
    },
    set(value) {
      try {
        if (value === undefined) window[area].removeItem(key);
        else window[area].setItem(key, value);
      } catch {
        fallback = value;
      }
    },
  };
}
