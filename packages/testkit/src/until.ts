import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const timeoutMs = 45_000;

/** Polls until `holds` gives a true value, and fails the test if that takes too long. */
export async function until(what: string, holds: () => unknown): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!(await holds())) {
    assert.ok(performance.now() < deadline, `Gave up waiting until ${what}.`);
    await sleep(20);
  }
}
