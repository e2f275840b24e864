import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { computeSuite } from "@reins/testkit";
import { afterAll, test, vi } from "vitest";

const folders = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** A folder with this configuration, which lasts until the file's last test. */
export function configured(config) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "reins-compute-")));
  folders.push(folder);
  writeFileSync(join(folder, "reins.config.yaml"), JSON.stringify(config));
  return folder;
}

export function conform(subject) {
  const suite = computeSuite({ createHost, ...subject });
  for (const { name, run } of suite.cases) test(name, run, 120_000);
  afterAll(suite.close);
}

export const manifestOf = (...steps) => ({ schemaVersion: "1.0", name: "case", steps });
export const gate = { id: "gate", type: "approval", prompt: "Go on?" };

/** Leaves a run as a client would that died, this long ago, before its job reached the named compute. */
export async function strand({ store, compute: name, runId, ageMs }, manifest) {
  const compute = { name, reach: "machine", streams: false, async dispatch() {}, async close() {} };
  const host = await createHost({ store, compute });
  vi.setSystemTime(Date.now() - ageMs);
  try {
    await host.run(manifest, { runId, detach: true });
  } finally {
    vi.useRealTimers();
    await host.close();
  }
}
