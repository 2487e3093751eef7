import { render } from "preact";
import { adoptStyles } from "../styles/adopt.ts";
import base from "../styles/base.css";
import host from "../styles/element.css";
import graph from "../styles/graph.css";
import { EmbeddedLineage, SETTINGS, type Setting, type Settings } from "./embedded-lineage.tsx";

export const TAG = "headwater-lineage";

/** Registers `<headwater-lineage>`, unless there is no DOM, as in server-side rendering, or another copy has. */
export function defineElement(): void {
  if (typeof customElements === "undefined" || customElements.get(TAG)) return;
  const script = document.currentScript;
  const isServed = script instanceof HTMLScriptElement && /^https?:[^?#]*\/embed\.js([?#]|$)/.test(script.src);
  const defaultServer = isServed ? new URL(".", script.src).href : location.origin;

  class HeadwaterLineage extends HTMLElement {
    static observedAttributes = SETTINGS;

    static {
      for (const name of SETTINGS) {
        Object.defineProperty(HeadwaterLineage.prototype, name, {
          get(this: HeadwaterLineage): string | undefined {
            return this.#settings[name];
          },
          set(this: HeadwaterLineage, value: unknown): void {
            const text = value === undefined || value === null ? null : String(value);
            // A token given as a property stays out of the page's markup.
            if (name === "token") this.attributeChangedCallback(name, null, text);
            else if (text === null) this.removeAttribute(name);
            else this.setAttribute(name, text);
          },
        });
      }
    }

    readonly #root = this.attachShadow({ mode: "open" });
    #settings: Settings = {};

    connectedCallback(): void {
      adoptStyles(this.#root, base, graph, host);
      // A property that was set before this script loaded hides the accessor.
      for (const name of SETTINGS.filter((setting) => Object.hasOwn(this, setting))) {
        const value = Reflect.get(this, name);
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
      this.#draw();
    }

    disconnectedCallback(): void {
      this.#draw();
    }

    attributeChangedCallback(name: Setting, _before: string | null, value: string | null): void {
      this.#settings = { ...this.#settings, [name]: value?.trim() || undefined };
      this.#draw();
    }

    /** Deferred, so that several changes make one request and moving the element loses nothing. */
    #draw(): void {
      queueMicrotask(() => {
        const view = (
          <EmbeddedLineage
            settings={{ ...this.#settings, server: this.#settings.server ?? defaultServer }}
            onChoose={(choice) => this.#send("headwater-select", { repo: this.#settings.repo, ...choice })}
            onFailure={({ status, message }) => this.#send("headwater-error", { status, message })}
          />
        );
        render(this.isConnected ? view : null, this.#root);
      });
    }

    #send(type: string, detail: object): void {
      this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
    }
  }
  customElements.define(TAG, HeadwaterLineage);
}
