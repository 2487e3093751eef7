import type { JSX } from "preact";
import type { Untraced } from "../../model/documents.ts";
import { usePaged } from "../canvas/paged.tsx";
import { FileLink } from "./file-link.tsx";

export function UntracedList({ untraced }: { untraced: Untraced[] }): JSX.Element | null {
  const [shown, more] = usePaged(untraced, 10);
  if (untraced.length === 0) return null;
  return (
    <div>
      <ul class="plain facts">
        {shown.map((entry, index) => (
          <li key={index}>
            <p>
              <span class="tag warning">not traced</span> {entry.reason}
            </p>
            <p class="muted">
              {entry.task} · <FileLink {...entry} />
            </p>
          </li>
        ))}
      </ul>
      {more}
    </div>
  );
}
