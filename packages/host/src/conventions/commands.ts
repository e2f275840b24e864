// Turns `/name arguments` into the prompt and the calls that its file describes.
import { basename, dirname, join, resolve } from "node:path";
import { didYouMean, type Problem, ReinsError, refuseErrors } from "@reins/core";
import { type ExpandedCommand, joinCommand } from "@reins/engine";
import { type CommandPart, findMentions, parseCommand, readText, splitArguments } from "@reins/formats/conventions";
import type { WorkspaceFiles } from "./files.ts";
import { skillFolders } from "./skills.ts";

const commandsFolder = ".claude/commands";
const maxFolderDepth = 5;
const maxCalls = 100;

/** The file of each command, from the workspace, by name. `a/b.md` is `a:b`. A skill wins over a file of its name. */
export async function findCommands(files: WorkspaceFiles): Promise<Map<string, string>> {
  const commands = new Map<string, string>();
  async function addFolder(names: string[]): Promise<void> {
    for (const name of await files.list(join(files.root, commandsFolder, ...names))) {
      const path = [...names, name];
      if (/\.md$/i.test(name)) commands.set(path.join(":").slice(0, -3), [commandsFolder, ...path].join("/"));
      else if (path.length < maxFolderDepth) await addFolder(path);
    }
  }
  await addFolder([]);

  for (const parent of skillFolders.toReversed()) {
    for (const name of await files.list(join(files.root, parent))) {
      const inside = await files.list(join(files.root, parent, name));
      const fileName = inside.find((each) => each.toLowerCase() === "skill.md");
      if (fileName) commands.set(name, `${parent}/${name}/${fileName}`);
    }
  }
  return commands;
}

/** The command's file. One in a sub-folder also goes by its last name, unless another does too. */
export function commandFileOf(commands: Map<string, string>, name: string): string | undefined {
  const exact = commands.get(name.replaceAll("/", ":"));
  if (exact) return exact;
  const candidates = [...commands.keys()].filter((known) => known.endsWith(`:${name}`));
  if (candidates.length <= 1) return commands.get(candidates[0] ?? "");
  throw new ReinsError("INVALID_INPUT", `/${name} could be ${candidates.map((each) => `/${each}`).join(" or ")}.`, {
    hint: "Write the whole name.",
  });
}

export function unknownCommand(commands: Map<string, string>, name: string): ReinsError {
  const names = [...commands.keys()].map((known) => `/${known}`);
  const known = names.length > 0 ? `The commands are ${names.slice(0, 30).join(", ")}.` : undefined;
  return new ReinsError("INVALID_INPUT", `There is no command /${name} in ${commandsFolder}, and no such skill.`, {
    hint: didYouMean(`/${name}`, names) ?? known ?? "To send this as plain text, start it with another word.",
  });
}

/** Reads a command's file and fills in its arguments. Nothing runs: the calls are made by the run. */
export async function expandCommand(
  files: WorkspaceFiles,
  file: string,
  typed: string,
): Promise<{ command: Omit<ExpandedCommand, "question">; warnings: Problem[] }> {
  const { command, problems } = await parseCommand(await readCommandFile(files, file), file);
  refuseErrors(problems);
  const { parts: written = [], permissions = [] } = command ?? {};

  const parts: ExpandedCommand["parts"] = [];
  const attachments = new Map<string, string>();
  for (const part of written) {
    const origin = `${file}:${part.line}`;
    if (part.type === "shell") {
      parts.push({ tool: "shell", input: { command: shellLineOf(part, file, typed) }, origin });
      continue;
    }
    const text = textOf(part, file, typed);
    parts.push(text);
    for (const { path, line } of findMentions(text)) attachments.set(path, `${file}:${part.line + line - 1}`);
  }

  const takesArguments = written.some(({ pieces }) => pieces.some((piece) => typeof piece !== "string"));
  if (typed !== "" && !takesArguments) parts.push(`\n\nARGUMENTS: ${typed}`);
  if (!file.startsWith(commandsFolder)) parts.unshift(`Paths in this skill start from ${dirname(file)}.\n\n`);

  for (const [path, origin] of attachments) {
    const found = await files.lookUp(resolve(files.root, path));
    if (found.status === "missing") continue;
    if (found.status === "refused") {
      problems.push({ severity: "warning", message: `${origin}: @${path} ${found.why}, so it is left out.` });
    } else {
      parts.push(`\n\nThe content of ${path}:\n`, { tool: "read", input: { path }, origin });
    }
  }

  if (parts.filter((part) => typeof part !== "string").length > maxCalls) {
    refuseErrors([{ severity: "error", file, message: `It has more than ${maxCalls} commands and files.` }]);
  }
  return { command: { parts, permissions }, warnings: problems };
}

async function readCommandFile(files: WorkspaceFiles, file: string): Promise<string> {
  const found = await files.lookUp(join(files.root, file));
  if (found.status !== "file") {
    const why = found.status === "refused" ? found.why : "is not a file";
    throw new ReinsError("INVALID_INPUT", `${file} ${why}.`, { hint: `Put ${basename(file)} itself there.` });
  }
  return readText(found.real).catch((error) => {
    if (ReinsError.is(error)) refuseErrors(error.problems.map((problem) => ({ ...problem, file })));
    throw error;
  });
}

/** The folders are given from the workspace, where every command starts, so they also hold in a worktree. */
function withFolders(text: string, file: string): string {
  return text.replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => dirname(file)).replace(/\$\{CLAUDE_PROJECT_DIR\}/g, ".");
}

function textOf({ pieces }: CommandPart, file: string, typed: string): string {
  const words = splitArguments(typed);
  const filled = pieces.map((piece) => {
    if (typeof piece === "string") return withFolders(piece, file);
    return piece.index === undefined ? typed : (words[piece.index] ?? piece.otherwise);
  });
  return filled.join("");
}

function shellLineOf({ pieces, line }: CommandPart, file: string, typed: string): string {
  const words = splitArguments(typed);
  const filled = pieces.map((piece) => {
    if (typeof piece === "string") return withFolders(piece, file);
    if (piece.index === undefined) return { text: typed, words };
    const word = words[piece.index];
    return word === undefined ? piece.otherwise : { text: word, words: [word] };
  });
  try {
    return joinCommand(filled);
  } catch (cause) {
    throw new ReinsError("INVALID_INPUT", `${file}:${line}: An argument cannot be quoted safely where it stands.`, {
      hint: 'Assign it first, as in `value="$ARGUMENTS"; …`, and use "$value" there.',
      cause,
    });
  }
}
