// Finds and reads AGENTS.md and CLAUDE.md: at the top of the workspace, in its folders, and what they import.
import { dirname, join, relative, resolve, sep } from "node:path";
import { messageOf } from "@reins/core";
import type { FolderRequest, Secrets } from "@reins/engine";
import type { WorkspaceFiles } from "./files.ts";
import { readInstructionText, type Warn } from "./instruction-text.ts";

const maxFileBytes = 64 * 1024;
const maxProjectBytes = 256 * 1024;
/** A folder's instructions go with a tool's result, which a harness keeps short. */
const maxFolderBytes = 32 * 1024;
const minBytesLeft = 1024;
const maxImportDepth = 5;
const maxFiles = 100;

const folderNames = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"];
const projectNames = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
/** What is in these was not written by the team. */
const installedFolders = ["node_modules", ".venv", ".git"];
/** Other mentions, such as `@alice` or `@types/node`, are imports only if such a file exists. */
const looksLikeImport = /^(\.\.?|~)\/|\.(md|mdc|txt)$/i;

export interface Reader {
  files: WorkspaceFiles;
  secrets: Secrets;
  warn: Warn;
}

/** For any task but the coder's: `AGENTS.md`, or else `CLAUDE.md`, without imports. */
export async function plainInstructions({ files, secrets, warn }: Reader): Promise<string[]> {
  for (const name of ["AGENTS.md", "CLAUDE.md"]) {
    const found = await files.lookUp(join(files.root, name));
    if (found.status !== "file") continue;
    const text = await readInstructionText(found.real, name, maxFileBytes, secrets, warn);
    return [`The project's instructions, from ${name}:\n\n${text}`];
  }
  return [];
}

export function projectInstructions(reader: Reader): Promise<string[]> {
  const paths = projectNames.map((name) => join(reader.files.root, name));
  return readWithImports(reader, paths, { heading: "The project's instructions", maxBytes: maxProjectBytes });
}

/** The instructions of each folder on the way to one of the paths, outermost first. */
export async function folderInstructions(
  reader: Reader,
  { paths, wants }: Pick<FolderRequest, "paths" | "wants">,
): Promise<{ folder: string; text: string }[]> {
  const { root } = reader.files;
  const known = projectNames.map((name) => join(root, name));
  const found = [];
  for (const folder of new Set(paths.flatMap((path) => foldersOnTheWay(root, path)))) {
    if (!wants(folder)) continue;
    const heading = `The project's instructions for work in ${folder}/`;
    const own = folderNames.map((name) => join(root, folder, name));
    const texts = await readWithImports(reader, own, { heading, maxBytes: maxFolderBytes, known });
    if (texts.length > 0) found.push({ folder, text: texts.join("\n\n") });
  }
  return found;
}

/** It includes the path itself, which may be a folder. */
function foldersOnTheWay(root: string, path: string): string[] {
  if (!path.startsWith(join(root, sep))) return [];
  const names = relative(root, path).split(sep);
  const installed = names.findIndex((name) => installedFolders.includes(name));
  const own = installed < 0 ? names : names.slice(0, installed);
  return own.map((_, at) => own.slice(0, at + 1).join("/"));
}

/** Each file, followed by what it imports. No file comes twice, and none of `known`, which the model already has. */
async function readWithImports(
  { files, secrets, warn }: Reader,
  paths: string[],
  { heading, maxBytes, known = [] }: { heading: string; maxBytes: number; known?: string[] },
): Promise<string[]> {
  const seen = new Set(known);
  const texts = new Set<string>();
  const sections: string[] = [];
  let bytesLeft = maxBytes;

  /** Gives the reason if the file is left out. */
  async function add(path: string, real: string, depth: number): Promise<string | undefined> {
    if (seen.has(real)) return undefined;
    if (depth > maxImportDepth) return `is more than ${maxImportDepth} imports deep`;
    seen.add(real);
    if (bytesLeft < minBytesLeft || seen.size > maxFiles) {
      return `is past the limit of ${maxBytes / 1024} KiB or ${maxFiles} files`;
    }

    const name = relative(files.root, path);
    const text = await readInstructionText(real, name, Math.min(maxFileBytes, bytesLeft), secrets, warn);
    if (text.includes("\0")) return "is not text";
    if (text !== "" && !texts.has(text)) sections.push(`${heading}, from ${name}:\n\n${text}`);
    texts.add(text);
    bytesLeft -= Buffer.byteLength(text);
    // In source code or data, `@name` is no import.
    if (/\.(md|mdc|markdown|txt)$/i.test(name)) await addImports(name, real, text, depth);
    return undefined;
  }

  async function addImports(name: string, real: string, text: string, depth: number): Promise<void> {
    if (!text.includes("@")) return;
    const { findMentions } = await import("@reins/formats/conventions");
    const written = new Set(findMentions(text).map(({ path }) => path));
    for (const mention of written) {
      const path = mention.startsWith("~/") ? join(files.home, mention.slice(1)) : resolve(dirname(real), mention);
      const why = await tryToAdd(path, depth + 1, looksLikeImport.test(mention));
      if (why) warn(`${name}: the import ${JSON.stringify(`@${mention}`)} ${why}, so it is left out.`);
    }
  }

  async function tryToAdd(path: string, depth: number, isExpected: boolean): Promise<string | undefined> {
    const found = await files.lookUp(path);
    if (found.status === "refused") return found.why;
    if (found.status !== "file") return isExpected ? "names no file" : undefined;
    return add(path, found.real, depth).catch((error) => `cannot be read (${messageOf(error)})`);
  }

  for (const path of paths) {
    const why = await tryToAdd(path, 0, false);
    if (why) warn(`${relative(files.root, path)} ${why}, so it is left out.`);
  }
  return sections;
}
