// Lists of files, for the Changes view.
import type { ChangedFile, LeftOutFile } from "@reins/host";
import type { JSX } from "preact";
import { escapeInvisible, plural } from "../data/format.ts";

const maxFilesShown = 200;
const verbs: Record<ChangedFile["change"], string> = { added: "create", modified: "change", deleted: "delete" };

function List({ label, lines }: { label: string; lines: string[] }): JSX.Element {
  return (
    <ul aria-label={label}>
      {lines.slice(0, maxFilesShown).map((line) => (
        <li key={line}>{escapeInvisible(line)}</li>
      ))}
      {lines.length > maxFilesShown && <li>and {plural(lines.length - maxFilesShown, "more file")}</li>}
    </ul>
  );
}

/** What an undo or an apply would do. The files that may be someone else's work come first. */
export function PlannedFiles({ files, uncertain }: { files: ChangedFile[]; uncertain: string[] }): JSX.Element {
  const uncertainPaths = new Set(uncertain);
  const describe = ({ change, path }: ChangedFile): string => `${verbs[change]} ${path}`;
  const starred = files.filter(({ path }) => uncertainPaths.has(path)).map((file) => `${describe(file)} *`);
  const rest = files.filter(({ path }) => !uncertainPaths.has(path)).map(describe);
  return (
    <>
      <List label="Files" lines={[...starred, ...rest]} />
      {starred.length > 0 && <p class="quiet">* Changed while a command ran, so it may be someone else's work.</p>}
    </>
  );
}

export function LeftOut({ files }: { files: LeftOutFile[] }): JSX.Element | null {
  if (files.length === 0) return null;
  return (
    <div class="callout is-waiting">
      Left out:
      <List label="Left out" lines={files.map(({ path, reason }) => `${path} (${reason})`)} />
    </div>
  );
}
