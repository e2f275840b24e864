import { testClock } from "@reins/testkit";
import { echo, testHost } from "../support/host.ts";

export const start = "2030-01-01T00:00:00.000Z";
export const day = (number) => new Date(Date.parse(start) + number * 86_400_000).toISOString();
export const wait = (id, fields) => ({ id, type: "wait", ...fields });
export const program = (code, rest = {}) => ({ id: "program", type: "script", code, ...rest });

export function loop(items, steps, rest = {}) {
  const variables = { items: { type: "array", value: items } };
  return {
    schemaVersion: "1.0",
    variables,
    steps: [{ id: "each", type: "loop", loop: { source: "items", ...rest }, steps }],
  };
}

/** A host with a scripted model, whose clock the test moves. */
export async function timedHost({ script = echo, limits, ...options } = {}) {
  const clock = testClock(start);
  const hosted = await testHost(script, { clock, limits: { maxSleepMs: 0, ...limits }, ...options });
  /** Lets time pass, and gives the results of the runs that were then due. */
  async function after(duration) {
    clock.advance(duration);
    return Promise.all((await hosted.host.recover()).map((run) => run.result()));
  }
  return { ...hosted, clock, after };
}
