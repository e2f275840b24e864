import { type ContinuedRuntime, ReinsError, type RuntimeOptions } from "@reins/core";
import { type Harness, harnessRuntime } from "@reins/harness-kit";
import { inspect, testedVersion } from "./check.ts";
import { families, wantedModel } from "./model.ts";

const cursor: Omit<Harness, "drive"> = {
  name: "cursor",
  title: "Cursor",
  program: process.execPath,
  package: "@cursor/sdk",
  testedVersion,
  tiers: families,
  keyVariables: ["CURSOR_API_KEY"],
  loginHint: "Log in with Cursor's SDK",
};

export function cursorRuntime(options: RuntimeOptions): ContinuedRuntime {
  return {
    durability: "continued",
    async check() {
      const { sdk, account, problems } = await inspect(options);
      return { version: sdk?.version, payer: account?.payer, problems };
    },
    modelOf: (task) => wantedModel(task, options),
    compilePolicy: async (policy, read) => (await import("./compile.ts")).compilePolicy(policy, read),
    async run(task, context) {
      const { sdk, account, problems } = await inspect(options);
      const obstacle = problems.find(({ severity }) => severity === "error");
      if (obstacle || !sdk || !account) {
        throw new ReinsError("RUNTIME_UNAVAILABLE", obstacle?.message ?? "Cursor cannot run.", {
          hint: obstacle?.hint,
        });
      }
      const { drive } = await import("./drive.ts");
      // The SDK is a library, so the harness's program is Node. It gets the same private home and clean-up as any other.
      const harness: Harness = {
        ...cursor,
        drive: (session) => drive(session, { sdk, options, replied: (reply) => context.replied(reply) }),
      };
      return harnessRuntime(harness, { env: { CURSOR_API_KEY: account.apiKey } }).run(task, context);
    },
  };
}
