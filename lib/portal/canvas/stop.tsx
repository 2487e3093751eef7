import type { ComponentChildren, JSX } from "preact";

interface StopProps {
  label: string;
  class: string;
  onChoose(): void;
  pressed?: boolean;
  children: ComponentChildren;
}

/** A button inside the graph. The canvas is one tab stop, and the arrow keys move among these. */
export function Stop({ label, class: className, onChoose, pressed, children }: StopProps): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onChoose();
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element
    <g
      class={`stop ${className}`}
      role="button"
      tabindex={-1}
      aria-label={label}
      aria-pressed={pressed}
      onClick={onChoose}
      onKeyDown={onKeyDown}
    >
      <title>{label}</title>
      {children}
    </g>
  );
}

/** The names of the flags that are set. */
export function classes(flags: Record<string, unknown>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}
