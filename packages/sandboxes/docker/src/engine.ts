import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { messageOf, ReinsError } from "@reins/core";
import { contains, systemPath } from "@reins/sandbox-kit";
import { z } from "zod";

export const engineTimeoutMs = 60_000;
/**
 * The variables that the client needs to find its engine. Podman would pass others, such as a proxy's, to the
 * container.
 */
const engineVariables = /^(HOME|USER|TMPDIR|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|CONTAINERS?)_\w+)$/;

/** The container engine's client: the `docker` command, or one that takes the same arguments. */
export interface Engine {
  program: string;
  env: Record<string, string>;
  /** Runs the program, and returns its standard output. Rejects with its standard error as the message. */
  run(...args: string[]): Promise<string>;
}

export interface EngineFeatures {
  /** Whether root in a container is the user who started it. */
  rootless: boolean;
  /** The limits that it accepts and does not apply. */
  unenforced: string[];
}

/**
 * Finds the engine's program, skipping the folders in which an agent could have left one. The sandbox's `check`,
 * which `reins doctor` calls, is not given a workspace, so the default is the current folder.
 */
export function findEngine(command: string, workspace: string = process.cwd()): Engine {
  const isOutside = (path: string): boolean => workspace === "/" || !contains(workspace, path);
  const folders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("/node_modules/"))
    .filter(isOutside);
  const candidates = isAbsolute(command) ? [command].filter(isOutside) : folders.map((folder) => join(folder, command));
  const program = candidates.find(existsSync);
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
  const run = async (...args: string[]): Promise<string> => {
    try {
      const { stdout } = await promisify(execFile)(program, args, { env, cwd: "/", timeout: engineTimeoutMs });
      return stdout;
    } catch (error) {
      throw new Error((error as { stderr?: string }).stderr?.trim() || messageOf(error));
    }
  };
  return { program, env, run };
}

/** The output of `info`. Podman has `host`, and Docker has the other fields. */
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

export async function detectFeatures(engine: Engine): Promise<EngineFeatures> {
  try {
    const info = infoSchema.parse(JSON.parse(await engine.run("info", "--format", "{{json .}}")));
    if (info.ServerErrors?.length) throw new Error(info.ServerErrors.join(" "));
    const hasController = (name: string): boolean => info.host?.cgroupControllers?.includes(name) ?? false;
    const enforced = {
      memory: info.MemoryLimit ?? hasController("memory"),
      CPU: info.CpuCfsQuota ?? hasController("cpu"),
      processes: info.PidsLimit ?? hasController("pids"),
    };
    return {
      rootless: info.host?.security.rootless ?? info.SecurityOptions?.includes("name=rootless") ?? false,
      unenforced: Object.entries(enforced).flatMap(([limit, isEnforced]) => (isEnforced ? [] : [limit])),
    };
  } catch (error) {
    const reason = error instanceof z.ZodError ? "its `info` is neither Docker's nor Podman's" : messageOf(error);
    throw new ReinsError("SANDBOX_UNAVAILABLE", `${engine.program} has no engine to use: ${reason}`, {
      hint: "Start the engine, and check that this user may reach it.",
    });
  }
}
