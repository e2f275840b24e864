import type { JSX } from "preact";

const builtInRuntimes = ["native", "claude-code", "codex", "gemini", "cursor"];

/** Fields for another runtime or model. `chosenIn` reads them. */
export function PlaceFields({ listId }: { listId: string }): JSX.Element {
  return (
    <>
      <input name="runtime" aria-label="Runtime" placeholder="Same runtime" list={listId} autocomplete="off" />
      <datalist id={listId}>
        {builtInRuntimes.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <input name="model" aria-label="Model" placeholder="Same model" autocomplete="off" />
    </>
  );
}

/** A form's named fields that are not blank. */
export function chosenIn(form: HTMLFormElement): Record<string, string> {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(fields.filter(([, value]) => value !== ""));
}
