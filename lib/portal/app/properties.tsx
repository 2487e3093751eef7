import { type ComponentChildren, Fragment, type JSX } from "preact";

/** Names and values, without those that have no value. */
export function Properties({ entries }: { entries: [string, ComponentChildren][] }): JSX.Element {
  return (
    <dl class="properties">
      {entries
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
