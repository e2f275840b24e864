import { scriptedModel, testClock } from "@reins/testkit";
import { manifest, prompt, testHost } from "../support/host.ts";

export const start = "2030-01-01T06:00:00.000Z";
export const midnight = "2030-01-02T00:00:00.000Z";

/** Input is free, so a call reserves just what a reply of 100 tokens costs: $1. */
export const profile = { price: { input: 0, output: 10_000 }, maxOutputTokens: 100 };
export const usage = { inputTokens: 10, outputTokens: 100 };
export const dollarReply = { text: "Done.", usage };

/** An agent that makes this many model calls, one after another. */
export function calls(count, text = "Go") {
  const steps = Array.from({ length: count }, (_, index) =>
    prompt(`s${index}`, index === 0 ? text : `${text} {{ v${index - 1} }}`, { outputVariable: `v${index}` }),
  );
  return manifest(steps);
}

export const as = (tenant, id = "user") => ({ principal: { id, tenant } });

/** A host with a scripted model that costs $1 a call, and a clock that the test moves. */
export async function quotaHost(quotas, { script = () => dollarReply, clock = testClock(start), ...options } = {}) {
  const model = scriptedModel(script);
  const hosted = await testHost(undefined, { quotas, clock, models: { default: { model, ...profile } }, ...options });
  const { host } = hosted;
  return {
    ...hosted,
    model,
    clock,
    recover: async () => Promise.all((await host.recover()).map((run) => run.result())),
    used: async () => (await host.quotas())[0].used,
  };
}
