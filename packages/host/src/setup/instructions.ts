import { open, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import type { Confinement } from "@reins/core";
import type { Services } from "@reins/engine";
import { encodingOf } from "@reins/formats";
import type { Settings } from "./settings.ts";

const longestProjectFile = 64 * 1024;

/** `AGENTS.md`, or else `CLAUDE.md`. A link from one to a protected file, or out of the workspace, is not followed. */
async function projectInstructions(confinement: Confinement): Promise<string | undefined> {
  for (const name of ["AGENTS.md", "CLAUDE.md"]) {
    const path = join(confinement.workspace, name);
    const real = await realpath(path).catch(() => undefined);
    if (!real?.startsWith(join(confinement.workspace, sep))) continue;
    const rules = (await import("@reins/authority")).pathRules(confinement);
    if (rules.protectedBy(path) ?? rules.protectedBy(real)) continue;
    if (!(await stat(real)).isFile()) continue;
    const file = await open(real);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(longestProjectFile + 1)).finally(() => file.close());
    const encoding = encodingOf(buffer.subarray(0, bytesRead));
    const text = new TextDecoder(encoding).decode(buffer.subarray(0, Math.min(bytesRead, longestProjectFile)));
    const cut = bytesRead > longestProjectFile ? `\n[The rest of ${name} is left out.]` : "";
    return `The project's instructions, from ${name}:\n\n${text.replaceAll("\r\n", "\n").trim()}${cut}`;
  }
  return undefined;
}

export function createInstructions(
  { options }: Settings,
  confinement: () => Promise<Confinement>,
): Services["instructions"] {
  return async ({ project, ...task }) => {
    const own = typeof options.instructions === "function" ? await options.instructions(task) : options.instructions;
    return [own, project ? await projectInstructions(await confinement()) : undefined].filter(
      (text) => text !== undefined,
    );
  };
}
