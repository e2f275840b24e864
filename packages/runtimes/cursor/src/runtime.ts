import { type ContinuedRuntime, ReinsError, type RuntimeOptions, type Task } from "@reins/core";
import { type Harness, harnessRuntime } from "@reins/harness-kit";
import { inspect, loginHint, storedLogin, testedVersion } from "./check.ts";
import type { Setup } from "./drive.ts";
import { families, wantedModel } from "./model.ts";

export function cursorRuntime(options: RuntimeOptions): ContinuedRuntime {
  const setups = new WeakMap<Task, Setup>();
  // The SDK is a library, so the harness's program is Node. It gets the same private home and clean-up as any other.
  const harness: Harness = {
    name: "cursor",
    title: "Cursor",
    program: process.execPath,
    package: "@cursor/sdk",
    testedVersion,
    tiers: families,
    keyVariables: ["CURSOR_API_KEY"],
    loginHint,
    async login() {
      const apiKey = await storedLogin(options);
      return apiKey === undefined ? undefined : { payer: "login", env: { CURSOR_API_KEY: apiKey } };
    },
    drive: async (session) => (await import("./drive.ts")).drive(session, setups.get(session.task) as Setup),
  };
  const nodeRuntime = harnessRuntime(harness, { env: options.env });

  return {
    durability: "continued",
    async check() {
      const { sdk, payer, problems } = await inspect(options);
      return { version: sdk?.version, payer, problems };
    },
    modelOf: (task) => wantedModel(task, options),
    compilePolicy: async (...args) => (await import("./compile.ts")).compilePolicy(...args),
    async run(task, context) {
      const { sdk, problems } = await inspect(options);
      const obstacle = problems.find(({ severity }) => severity === "error");
      if (obstacle || !sdk) {
        throw new ReinsError("RUNTIME_UNAVAILABLE", obstacle?.message ?? "Cursor cannot run.", {
          hint: obstacle?.hint,
        });
      }
      setups.set(task, { sdk, options, replied: (reply) => context.replied(reply) });
      return nodeRuntime.run(task, context);
    },
  };
}
