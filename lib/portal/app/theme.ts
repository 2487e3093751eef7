import { stored } from "./stored.ts";

const theme = stored("localStorage", "headwater-theme");

export function applyTheme(): void {
  document.documentElement.style.colorScheme = theme.get() ?? "";
}

/** Between the system's theme, which is then followed, and the other one. */
export function switchTheme(): void {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  theme.set(theme.get() === other ? undefined : other);
  applyTheme();
}
