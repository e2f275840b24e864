/** One file's part of a patch. */
export interface FilePatch {
  /** Git's lines that say that the file is new or deleted, or has another mode. */
  notes: string[];
  hunks: string;
}

const describesFile = /^(new file|deleted file|old mode|new mode)/;

function withoutUsualMode(line: string): string {
  return line.replace("file mode 100644", "file");
}

/** Splits a patch of git's by file, in the order of its list of files. */
export function splitPatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  let lastHeader: string | undefined;
  // Every line of a file's content has a prefix, so only a header can start like this.
  for (const part of patch.split(/(?<=\n)(?=diff --git )/)) {
    const firstHunk = part.indexOf("\n@@ ");
    const [header, ...described] = (firstHunk < 0 ? part : part.slice(0, firstHunk)).split("\n");
    const notes = described.filter((line) => describesFile.test(line)).map(withoutUsualMode);
    const hunks = firstHunk < 0 ? "" : part.slice(firstHunk + 1);

    // Git writes a file that became a link, or the reverse, as a deletion and then a creation.
    const last = files.at(-1);
    if (last && header === lastHeader && last.notes[0]?.startsWith("deleted file")) {
      last.notes.push(...notes);
      last.hunks += hunks;
    } else {
      files.push({ notes, hunks });
    }
    lastHeader = header;
  }
  return files;
}
