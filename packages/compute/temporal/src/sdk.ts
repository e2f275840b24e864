// Temporal's SDK is large and optional, so it is found and loaded only when it is used.
import { createRequire } from "node:module";
import { join } from "node:path";
import { messageOf, ReinsError } from "@reins/core";

interface Sdk {
  "@temporalio/activity": typeof import("@temporalio/activity");
  "@temporalio/client": typeof import("@temporalio/client");
  "@temporalio/worker": typeof import("@temporalio/worker");
}

/** Where one of Temporal's packages is: beside this one or, for a bundled `reins`, in the user's project. */
export function locate(name: string, projectDir: string): string {
  for (const from of [import.meta.url, join(projectDir, "package.json")]) {
    try {
      return createRequire(from).resolve(name);
    } catch {
      // The next place may have it.
    }
  }
  throw new ReinsError("INVALID_INPUT", `The package ${name} is not installed.`, {
    hint: "Run `npm install @temporalio/activity @temporalio/client @temporalio/worker @temporalio/workflow`.",
  });
}

export function load<Name extends keyof Sdk>(name: Name, projectDir: string): Sdk[Name] {
  const file = locate(name, projectDir);
  try {
    return createRequire(file)(file);
  } catch (cause) {
    throw new ReinsError("INVALID_INPUT", `The package ${name} could not be loaded: ${messageOf(cause)}`, { cause });
  }
}
