import { ReinsError } from "@reins/core";
import { scriptedModel } from "@reins/testkit";
import { expect } from "vitest";
import { scriptedHarness } from "../support/harness.ts";
import { fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

export const hour = 3600;
export const limited = (seconds = 2 * hour) => ({ status: 429, headers: { "retry-after": String(seconds) } });
export const pay = (to) => ({ calls: [{ name: "pay", input: { to } }] });

/** Pays Ann and then Bob, by what the conversation shows to be done. */
export function payer(name) {
  return ({ results }) => (results.length < 2 ? pay(["ann", "bob"][results.length]) : `Paid, says ${name}.`);
}

/** The same, but it meets `failure` once Ann is paid. */
export function stuckPayer(failure = limited()) {
  return ({ results }) => (results.length === 0 ? pay("ann") : failure);
}

const codes = { 402: "MODEL_CREDIT", 413: "CONTEXT_OVERFLOW", 429: "RATE_LIMITED", 503: "MODEL_UNAVAILABLE" };

/** A scripted harness that plays a scripted model's script. */
export function harnessOf(script, model = "robot") {
  return scriptedHarness((results) => {
    const reply = script({ results });
    if (typeof reply === "string") return { text: reply, model };
    if (!reply.status) return { ...reply, model, calls: reply.calls.map(({ name, input }) => [name, input]) };
    const afterMs = reply.headers ? reply.headers["retry-after"] * 1000 : 0;
    const retry = [402, 413].includes(reply.status) ? undefined : { afterMs };
    throw new ReinsError(codes[reply.status], `Status ${reply.status}.`, { retry });
  });
}

export const paying = (more = {}) => manifest([prompt("pay", "Pay them.", { tools: ["pay"], ...more })]);

/** A host whose `models` are given as scripts, each with the rest of its profile. */
export async function movingHost(models, options = {}) {
  const paid = [];
  const scripted = {};
  const profiles = {};
  for (const [name, given] of Object.entries(models)) {
    const { script, ...profile } = typeof given === "function" ? { script: given } : given;
    scripted[name] = scriptedModel(script, name);
    profiles[name] = { ...profile, model: scripted[name] };
  }
  const actions = [{ name: "pay", description: "Pays.", kind: "write", run: ({ to }) => paid.push(to) }];
  const limits = { modelRetries: 0, ...options.limits };
  const made = await testHost(undefined, { policy: fullAuto, actions, models: profiles, ...options, limits });

  const allEvents = (runId) => Array.fromAsync(made.host.events(runId));
  return {
    ...made,
    paid,
    scripted,
    allEvents,
    moves: async (runId) =>
      ofType(await allEvents(runId), "task.moved").map(({ from, to, reason }) => `${from} > ${to}: ${reason}`),
    async expectReplays(runId) {
      const { difference } = await made.host.replay(runId);
      expect(difference).toBeUndefined();
    },
  };
}
