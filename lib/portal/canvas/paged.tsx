import type { JSX } from "preact";
import { useState } from "preact/hooks";

/** The first items of a long list, and a button that shows as many again. */
export function usePaged<Item>(items: readonly Item[], pageSize: number): [Item[], JSX.Element | null] {
  const [pages, setPages] = useState(1);
  const rest = items.length - pages * pageSize;
  const more =
    rest > 0 ? (
      <button type="button" class="more" onClick={() => setPages(pages + 1)}>
        {rest > pageSize ? `Show ${pageSize} more of ${rest.toLocaleString("en")}` : `Show ${rest} more`}
      </button>
    ) : null;
  return [items.slice(0, pages * pageSize), more];
}
