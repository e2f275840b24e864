// The instructions that the host adds to a task: the configuration's own, and the project's AGENTS.md or CLAUDE.md.
import { open, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import type { Confinement } from "@reins/core";
import type { Secrets, Services, Workspace } from "@reins/engine";
import { encodingOf } from "@reins/formats";
import type { Settings } from "./settings.ts";

const maxProjectFileBytes = 64 * 1024;
/** How much is read beyond the limit, so that a secret which the limit cuts in two is still recognized and redacted. */
const lookAheadBytes = 8192;

type Warn = (message: string) => void;

async function readProjectFile(real: string, name: string, secrets: Secrets, warn: Warn): Promise<string> {
  const file = await open(real);
  const buffer = Buffer.alloc(maxProjectFileBytes + lookAheadBytes);
  const { bytesRead } = await file.read(buffer).finally(() => file.close());
  const bytes = buffer.subarray(0, Math.min(bytesRead, maxProjectFileBytes));
  const isCut = bytesRead > maxProjectFileBytes;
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
    warn(`${name} is over ${maxProjectFileBytes / 1024} KiB, and the model is shown only that much of it.`);
    notes.push(`[The rest of ${name} is left out.]`);
  }

  const decoder = new TextDecoder(encoding);
  const text = decoder.decode(bytes, { stream: isCut });
  const after = decoder.decode(buffer.subarray(bytes.length, bytesRead));
  const shown = isCut ? secrets.redact(text, { after }) : text;
  return [shown.replace(/\r\n?/g, "\n").trim(), ...notes].join("\n");
}

/** `AGENTS.md`, or else `CLAUDE.md`. A link to a protected file, or out of the workspace, is not followed. */
async function projectInstructions(
  confinement: Confinement,
  secrets: Secrets,
  warn: Warn,
): Promise<string | undefined> {
  for (const name of ["AGENTS.md", "CLAUDE.md"]) {
    const path = join(confinement.workspace, name);
    const real = await realpath(path).catch(() => undefined);
    if (!real?.startsWith(join(confinement.workspace, sep))) continue;

    const { pathRules } = await import("@reins/authority");
    const rules = pathRules(confinement);
    if (rules.protectedBy(path) ?? rules.protectedBy(real)) continue;
    if (!(await stat(real)).isFile()) continue;

    const text = await readProjectFile(real, name, secrets, warn);
    return `The project's instructions, from ${name}:\n\n${text}`;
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
    const fromProject = project
      ? await projectInstructions(await confinement(), secretsFor(task.principal), warn)
      : undefined;
    return [own, fromProject].filter((text) => text !== undefined);
  };
}
