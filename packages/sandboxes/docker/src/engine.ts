import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { messageOf, ReinsError } from "@reins/core";
import { contains, systemPath } from "@reins/sandbox-kit";
import { z } from "zod";

export const engineTimeoutMs = 60_000;
/** What the command needs to find its engine. Podman would pass others, such as a proxy's, into the container. */
const engineVariables = /^(HOME|USER|TMPDIR|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|CONTAINERS?)_\w+)$/;

/** The `docker` command, or one that takes the same arguments. */
export interface Engine {
  program: string;
  env: Record<string, string>;
  /** Its standard output. Rejects with its complaint as the message. */
  ask(...args: string[]): Promise<string>;
}

export interface Abilities {
  /** Whether root in a container is the user who started it. */
  rootless: boolean;
  /** The limits that it accepts and does not apply. */
  unenforced: string[];
}

/** Skips the places where an agent could have left a program. A check is not told the workspace, and takes the usual one. */
export function findEngine(command: string, workspace: string = process.cwd()): Engine {
  const isOutside = (path: string): boolean => workspace === "/" || !contains(workspace, path);
  const folders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("/node_modules/"))
    .filter(isOutside);
  const program = (
    isAbsolute(command) ? [command].filter(isOutside) : folders.map((folder) => join(folder, command))
  ).find(existsSync);
  if (!program) {
    throw new ReinsError(
      "SANDBOX_UNAVAILABLE",
      `The Docker sandbox needs ${command}, which was not found outside the workspace.`,
      {
        hint: "Install it, or name another in `sandbox.command`, such as podman.",
      },
    );
  }
  const inherited = Object.entries(process.env).filter(([name]) => engineVariables.test(name));
  const env = { ...Object.fromEntries(inherited), PATH: [...folders, systemPath].join(delimiter) };
  const ask = (...args: string[]): Promise<string> =>
    promisify(execFile)(program, args, { env, cwd: "/", timeout: engineTimeoutMs }).then(
      ({ stdout }) => stdout,
      (error: { stderr?: string }) => Promise.reject(new Error(error.stderr?.trim() || messageOf(error))),
    );
  return { program, env, ask };
}

/** Docker's fields, and then Podman's. */
const infoSchema = z.object({
  ServerErrors: z.array(z.string()).nullish(),
  SecurityOptions: z.array(z.string()).nullish(),
  MemoryLimit: z.boolean().optional(),
  CpuCfsQuota: z.boolean().optional(),
  PidsLimit: z.boolean().optional(),
  host: z
    .object({ cgroupControllers: z.array(z.string()).nullish(), security: z.object({ rootless: z.boolean() }) })
    .optional(),
});

export async function abilitiesOf(engine: Engine): Promise<Abilities> {
  try {
    const info = infoSchema.parse(JSON.parse(await engine.ask("info", "--format", "{{json .}}")));
    if (info.ServerErrors?.length) throw new Error(info.ServerErrors.join(" "));
    const controls = (name: string): boolean => info.host?.cgroupControllers?.includes(name) ?? false;
    const enforced = {
      memory: info.MemoryLimit ?? controls("memory"),
      CPU: info.CpuCfsQuota ?? controls("cpu"),
      processes: info.PidsLimit ?? controls("pids"),
    };
    return {
      rootless: info.host?.security.rootless ?? info.SecurityOptions?.includes("name=rootless") ?? false,
      unenforced: Object.entries(enforced).flatMap(([limit, holds]) => (holds ? [] : [limit])),
    };
  } catch (error) {
    const reason = error instanceof z.ZodError ? "its `info` is neither Docker's nor Podman's" : messageOf(error);
    throw new ReinsError("SANDBOX_UNAVAILABLE", `${engine.program} has no engine to use: ${reason}`, {
      hint: "Start the engine, and check that this user may reach it.",
    });
  }
}
