import { ReinsError, type Sandbox } from "@reins/core";
import type { Guard } from "./host-files/guard.ts";
import { importPackage } from "./packages.ts";
import { hasMethod, type Settings } from "./settings.ts";

export async function openSandbox({ config, options, baseDir }: Settings): Promise<Sandbox> {
  if (hasMethod(options.sandbox, "exec")) return options.sandbox as Sandbox;
  const { type, ...own } = typeof config.sandbox === "object" ? config.sandbox : { type: config.sandbox ?? "local" };
  if (type !== "local" && type !== "none") {
    const adapter = await importPackage(`@reins/sandbox-${type}` as string, baseDir);
    return (adapter.default as (options: unknown, context: { projectDir: string }) => Sandbox)(own, {
      projectDir: baseDir,
    });
  }
  if (Object.keys(own).length > 0) throw new ReinsError("INVALID_INPUT", `The sandbox "${type}" takes no options.`);
  const { localSandbox, unconfined } = await import("@reins/sandbox-local");
  return type === "local" ? localSandbox() : unconfined();
}

/** The same sandbox, told of the host files as they are at each command. A code step cannot reach the workspace. */
export function guarded(sandbox: Sandbox, guard: () => Promise<Guard>): Sandbox {
  if (sandbox.name === "none") return sandbox;
  const wrap = sandbox.wrap?.bind(sandbox);
  return {
    name: sandbox.name,
    check: () => sandbox.check(),
    exec: async (request) => (request.scratch ? sandbox.exec(request) : (await guard()).exec(sandbox, request)),
    wrap: wrap && (async (argv, confinement) => wrap(argv, await (await guard()).forServer(confinement))),
    close: async () => sandbox.close?.(),
  };
}
