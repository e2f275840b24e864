import { open, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import type { Confinement } from "@reins/core";
import type { Secrets, Services, Workspace } from "@reins/engine";
import { encodingOf } from "@reins/formats";
import type { Settings } from "./settings.ts";

const longestProjectFile = 64 * 1024;
/** How far to look beyond the cut for the rest of a secret. */
const secretReach = 8192;

type Warn = (message: string) => void;

async function readProjectFile(real: string, name: string, secrets: Secrets, warn: Warn): Promise<string> {
  const file = await open(real);
  const room = Buffer.alloc(longestProjectFile + secretReach);
  const { bytesRead } = await file.read(room).finally(() => file.close());
  const bytes = room.subarray(0, Math.min(bytesRead, longestProjectFile));
  const isCut = bytesRead > longestProjectFile;
  const encoding = encodingOf(bytes);
  const notes: string[] = [];
  try {
    new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    warn(
      `${name} is not valid ${encoding.toUpperCase()}, so the model is not shown some of its characters. Save it as UTF-8.`,
    );
    notes.push(`[${name} is not valid ${encoding.toUpperCase()}. Bytes that could not be read are shown as \uFFFD.]`);
  }
  if (isCut) {
    warn(`${name} is over ${longestProjectFile / 1024} KiB, and the model is shown only that much of it.`);
    notes.push(`[The rest of ${name} is left out.]`);
  }
  const decoder = new TextDecoder(encoding);
  const text = decoder.decode(bytes, { stream: isCut });
  const after = decoder.decode(room.subarray(bytes.length, bytesRead));
  const shown = isCut ? secrets.redact(text, { after }) : text;
  return [shown.replace(/\r\n?/g, "\n").trim(), ...notes].join("\n");
}

/** `AGENTS.md`, or else `CLAUDE.md`. A link from one to a protected file, or out of the workspace, is not followed. */
async function projectInstructions(
  confinement: Confinement,
  secrets: Secrets,
  warn: Warn,
): Promise<string | undefined> {
  for (const name of ["AGENTS.md", "CLAUDE.md"]) {
    const path = join(confinement.workspace, name);
    const real = await realpath(path).catch(() => undefined);
    if (!real?.startsWith(join(confinement.workspace, sep))) continue;
    const rules = (await import("@reins/authority")).pathRules(confinement);
    if (rules.protectedBy(path) ?? rules.protectedBy(real)) continue;
    if (!(await stat(real)).isFile()) continue;
    return `The project's instructions, from ${name}:\n\n${await readProjectFile(real, name, secrets, warn)}`;
  }
  return undefined;
}

export function createInstructions(
  { options }: Settings,
  confinement: () => Promise<Confinement>,
  secretsFor: Services["secretsFor"],
): Workspace["instructions"] {
  return async ({ project, warn, ...task }) => {
    const own = typeof options.instructions === "function" ? await options.instructions(task) : options.instructions;
    return [
      own,
      project ? await projectInstructions(await confinement(), secretsFor(task.principal), warn) : undefined,
    ].filter((text) => text !== undefined);
  };
}
