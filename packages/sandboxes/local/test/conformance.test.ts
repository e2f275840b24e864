import { sandboxSuite } from "@reins/testkit";
import { describe, test } from "vitest";
import { localSandbox, unconfined } from "../src/index.ts";
import { unavailable } from "./support.ts";

describe.skipIf(unavailable)("the local sandbox", () => {
  const subject = { open: localSandbox, workspace: true, confines: true, limitsMemory: true, wraps: true };
  for (const { name, run } of sandboxSuite(subject)) test.concurrent(name, run);
});

describe("sandbox: none", () => {
  const subject = { open: unconfined, workspace: true, limitsMemory: true };
  for (const { name, run } of sandboxSuite(subject)) test.concurrent(name, run);
});
