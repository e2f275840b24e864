import { createHmac } from "node:crypto";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { testClock } from "@reins/testkit";
import { onTestFinished, vi } from "vitest";
import { project } from "../support/cli.ts";
import { manifest } from "../support/host.ts";

export const soon = { timeout: 20_000, interval: 20 };
export const start = "2030-01-01T00:00:00.000Z";
export const secret = "It's a Secret to Everybody";

export const quick = manifest([{ id: "nap", type: "wait", for: "0ms" }]);
export const asks = manifest([{ id: "sign", type: "approval", prompt: "Ship?" }]);

/** The path of a file with this manifest. */
export const fileOf = (definition) => join(project({ "agent.json": definition }), "agent.json");

export function setEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function catchWarnings() {
  const warnings = [];
  const spy = vi.spyOn(console, "warn").mockImplementation((line) => void warnings.push(line));
  onTestFinished(() => spy.mockRestore());
  return warnings;
}

/** One store and one clock that the test moves, for any number of hosts. */
export function world(config = {}) {
  const store = memoryStore();
  const clock = testClock(start);
  const log = [];
  async function open(own = {}) {
    const host = await createHost({ store, clock, limits: { maxSleepMs: 0 }, ...config, ...own });
    onTestFinished(() => host.close());
    return host;
  }
  async function daemon(own = {}, options = {}) {
    const host = await open(own);
    const { stop } = await host.daemon({ log: (line) => log.push(line), ...options });
    return { host, stop };
  }
  const ids = async (...status) =>
    (await store.list(status.length > 0 ? { status } : {})).map(({ id }) => id).toSorted();
  return { store, clock, log, open, daemon, ids };
}

/** The store as a process sees it that dies at the first write which `isFatal`: nothing is written from then on. */
export function dyingAt(store, isFatal) {
  const mortal = { ...store, isDead: false };
  for (const name of ["create", "append", "setValue", "removeValue", "post", "acquire"]) {
    mortal[name] = async (...args) => {
      mortal.isDead ||= isFatal(name, ...args);
      if (mortal.isDead) throw new Error("This process is dead.");
      return store[name](...args);
    };
  }
  return mortal;
}

export function signedByGitHub(text, headers = {}) {
  const signature = `sha256=${createHmac("sha256", secret).update(text).digest("hex")}`;
  return { headers: new Headers({ "x-hub-signature-256": signature, ...headers }), body: Buffer.from(text) };
}
