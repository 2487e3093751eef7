import { type ComponentChild, render } from "preact";
import { adoptStyles } from "../styles/adopt.ts";
import base from "../styles/base.css";
import graph from "../styles/graph.css";
import portal from "../styles/portal.css";
import { applyTheme } from "./theme.ts";

export function mount(view: ComponentChild): void {
  adoptStyles(document, base, graph, portal);
  applyTheme();
  const root = document.createElement("div");
  root.className = "headwater";
  document.body.append(root);
  render(view, root);
}
