import { createHost } from "@reins/host";
import { expect, onTestFinished, test, vi } from "vitest";
import { services } from "../providers/services.ts";
import { apiKey, startStandIn } from "../providers/stand-ins/server.ts";
import { fullAuto, ofType } from "../support/host.ts";
import { paying } from "./support.ts";
import { outOfCreditAfter } from "./vendors.ts";

const names = [
  "Claude",
  "Claude with a thinking budget",
  "OpenAI",
  "Gemini",
  "Gemini on OpenRouter",
  "DeepSeek",
  "Mistral",
];
const pairs = names.flatMap((from) => names.filter((to) => to !== from).map((to) => [from, to]));

async function hostWith(first, second, script, { results, window, profile } = {}) {
  const source = await startStandIn(outOfCreditAfter(services[first].api(), results ?? 2), script);
  const target = await startStandIn(services[second].api(window && { window }), script);
  const provider = (name, { url }) => ({ type: services[name].type, baseUrl: url, apiKeyEnv: "STAND_IN_KEY" });
  const paid = [];
  function pay({ to, receipt = 1 }) {
    paid.push(to);
    return "r".repeat(receipt);
  }
  vi.stubEnv("STAND_IN_KEY", apiKey);
  const host = await createHost({
    store: "memory:",
    policy: fullAuto,
    providers: { first: provider(first, source), second: provider(second, target) },
    models: {
      default: { id: `first/${services[first].model}`, fallback: ["spare"] },
      spare: { id: `second/${services[second].model}`, ...profile },
    },
    actions: [{ name: "pay", description: "Pays.", kind: "write", run: pay }],
  });
  onTestFinished(async () => {
    await host.close();
    vi.unstubAllEnvs();
  });
  const run = await host.run(paying());
  const events = await Array.fromAsync(run.events());
  const { difference } = await host.replay(run.id);
  return { ...(await run.result()), events, paid, target, difference };
}

test.each(pairs)("a task goes from %s to %s, with no signature of the first", async (first, second) => {
  const call = (to) => ({ name: "pay", input: { to } });
  const script = ({ results }) =>
    ({ 0: { text: "Paying.", calls: [call("ann"), call("bob")] }, 2: { calls: [call("cy")] } })[results.length] ??
    `Paid ${results.length}.`;

  const { output, error, paid, target, difference } = await hostWith(first, second, script);

  expect([error, output, paid, difference]).toEqual([undefined, "Paid 3.", ["ann", "bob", "cy"], undefined]);
  expect(target.requests[0].raw).not.toContain("Thought 1.");
  expect(target.refusals().filter((refusal) => /invalid|corrupted|verified/i.test(refusal))).toEqual([]);
});

test.each([
  ["that the profile states", { contextWindow: 8000 }],
  ["that only a refusal shows", {}],
])("a smaller window %s is met with a summary", async (_how, profile) => {
  const script = ({ tools, results, said }) => {
    if (tools.length === 0) return "Eight are paid.";
    if (said.join().includes("Eight are paid.")) return "Done.";
    return { calls: [{ name: "pay", input: { to: results.length, receipt: 12_000 } }] };
  };

  const moved = await hostWith("Gemini", "Claude", script, { results: 8, window: 8000, profile });

  expect([moved.error, moved.output, moved.paid.length, moved.difference]).toEqual([undefined, "Done.", 8, undefined]);
  expect(ofType(moved.events, "context.compacted").length).toBeGreaterThan(0);
});
