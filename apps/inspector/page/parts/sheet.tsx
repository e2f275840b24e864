import type { JSX } from "preact";
import { ErrorMessage } from "./common.tsx";

interface Props {
  title: string;
  columns: string[];
  error: string | undefined;
  /** The rows, once they have loaded. */
  children: JSX.Element[] | undefined;
}

/** A page that is one table. */
export function Sheet({ title, columns, error, children }: Props): JSX.Element {
  return (
    <div class="sheet" tabIndex={-1}>
      <h1>{title}</h1>
      <ErrorMessage message={error} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <section class="wide" aria-label={title} tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{children}</tbody>
        </table>
      </section>
      {children?.length === 0 && <p class="hint">There are none.</p>}
    </div>
  );
}
