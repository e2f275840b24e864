import { ReinsError, type Sandbox } from "@reins/core";
import { hasMethod } from "./code-options.ts";
import type { Guard } from "./host-files/guard.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";

type SandboxFactory = (options: unknown, context: { projectDir: string }) => Sandbox;

export async function openSandbox({ config, options, baseDir }: Settings): Promise<Sandbox> {
  if (hasMethod(options.sandbox, "exec")) return options.sandbox as Sandbox;

  const { type, ...own } = typeof config.sandbox === "object" ? config.sandbox : { type: config.sandbox ?? "local" };
  if (type !== "local" && type !== "none") {
    const adapter = await importPackage(`@reins/sandbox-${type}` as string, baseDir);
    const createSandbox = adapter.default as SandboxFactory;
    return createSandbox(own, { projectDir: baseDir });
  }

  if (Object.keys(own).length > 0) throw new ReinsError("INVALID_INPUT", `The sandbox "${type}" takes no options.`);
  const { localSandbox, unconfined } = await import("@reins/sandbox-local");
  return type === "local" ? localSandbox() : unconfined();
}

/** Wraps a sandbox so that each command, and each confined server, is kept from the host files as they are by then. */
export function withHostFileGuard(sandbox: Sandbox, loadGuard: () => Promise<Guard>): Sandbox {
  if (sandbox.name === "none") return sandbox;
  const wrap = sandbox.wrap?.bind(sandbox);
  return {
    name: sandbox.name,
    check: () => sandbox.check(),
    async exec(request) {
      // A code step runs in a scratch folder, and cannot reach the workspace.
      if (request.scratch) return sandbox.exec(request);
      const guard = await loadGuard();
      return guard.exec(sandbox, request);
    },
    wrap:
      wrap &&
      (async (argv, confinement) => {
        const guard = await loadGuard();
        return wrap(argv, await guard.forServer(confinement));
      }),
    close: async () => sandbox.close?.(),
  };
}
