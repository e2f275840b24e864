import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, ReinsError } from "@reins/core";
import { isBundled } from "./bundled.ts";

function rethrow(error: unknown): never {
  throw error;
}

/**
 * Adapters that are installed separately from the host. Each import is a literal, so that a bundler can find it, and has
 * a `catch`, which tells the bundler that it may be absent.
 */
const firstParty = {
  "@reins/artifacts": () => import("@reins/artifacts").catch(rethrow),
  "@reins/code-mode": () => import("@reins/code-mode").catch(rethrow),
  "@reins/egress": () => import("@reins/egress").catch(rethrow),
  "@reins/mcp": () => import("@reins/mcp").catch(rethrow),
  "@reins/compute-modal": () => import("@reins/compute-modal").catch(rethrow),
  "@reins/compute-process": () => import("@reins/compute-process").catch(rethrow),
  "@reins/compute-temporal": () => import("@reins/compute-temporal").catch(rethrow),
  "@reins/otel": () => import("@reins/otel").catch(rethrow),
  "@reins/otlp": () => import("@reins/otlp").catch(rethrow),
  "@reins/runtime-claude-code": () => import("@reins/runtime-claude-code").catch(rethrow),
  "@reins/runtime-codex": () => import("@reins/runtime-codex").catch(rethrow),
  "@reins/runtime-cursor": () => import("@reins/runtime-cursor").catch(rethrow),
  "@reins/runtime-gemini": () => import("@reins/runtime-gemini").catch(rethrow),
  "@reins/sandbox-docker": () => import("@reins/sandbox-docker").catch(rethrow),
  "@reins/sandbox-modal": () => import("@reins/sandbox-modal").catch(rethrow),
  "@reins/store-postgres": () => import("@reins/store-postgres").catch(rethrow),
};

/** These start files of their own as threads or processes, which an application's bundle does not hold. */
const neverBundled = ["@reins/code-mode", "@reins/compute-temporal", "@reins/runtime-cursor"];

type FirstParty = typeof firstParty;
type ModuleOf<Name> = Name extends keyof FirstParty ? Awaited<ReturnType<FirstParty[Name]>> : Record<string, unknown>;

/** npm only warns about `engines`, and an older Node would fail later with an error that does not name the cause. */
export function refuseOldNode(): void {
  const { node } = process.versions;
  const [major = 0, minor = 0] = node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 18)) return;
  throw new ReinsError("INVALID_INPUT", `Reins needs Node 22.18 or later, and this is ${node}.`, {
    hint: "Upgrade Node.",
  });
}

function isMissing(error: unknown, name: string): boolean {
  const { code } = error as NodeJS.ErrnoException;
  // The name tells a missing package from a package that lacks one of its own dependencies.
  return String(code).endsWith("MODULE_NOT_FOUND") && messageOf(error).includes(`'${name}'`);
}

/** Imports a package from beside the host or, failing that, from the user's project. */
export async function importPackage<Name extends string>(name: Name, projectDir: string): Promise<ModuleOf<Name>> {
  function fromProject(): Promise<unknown> {
    const file = createRequire(join(projectDir, "package.json")).resolve(name);
    return import(pathToFileURL(file).href);
  }

  const isLeftOut = isBundled && neverBundled.includes(name);
  const loaders =
    Object.hasOwn(firstParty, name) && !isLeftOut ? [firstParty[name as keyof FirstParty], fromProject] : [fromProject];
  for (const load of loaders) {
    try {
      return (await load()) as ModuleOf<Name>;
    } catch (error) {
      if (isMissing(error, name)) continue;
      throw new ReinsError("INVALID_INPUT", `The package ${name} could not be loaded: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }
  if (isLeftOut) {
    throw new ReinsError("INVALID_INPUT", `The package ${name} cannot run from a bundle, as it has files of its own.`, {
      hint: `Run \`npm install ${name}\` in ${projectDir}, where the bundle runs.`,
    });
  }
  throw new ReinsError("INVALID_INPUT", `The package ${name} is not installed.`, {
    hint: `Run \`npm install ${name}\`.`,
  });
}
