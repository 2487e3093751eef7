import type { ComponentChildren, JSX } from "preact";

interface DataTableProps {
  label: string;
  headings: string[];
  rows: ComponentChildren[][];
}

function wrappingAtDots(text: string): ComponentChildren {
  return text.split(/(?<=\.)/).flatMap((part, index) => (index ? [<wbr key={index} />, part] : part));
}

export function DataTable({ label, headings, rows }: DataTableProps): JSX.Element | null {
  if (rows.length === 0) return null;
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>{typeof cell === "string" ? wrappingAtDots(cell) : cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
