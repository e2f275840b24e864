import { modalCompute } from "@reins/compute-modal";
import { processCompute } from "@reins/compute-process";
import { temporalCompute } from "@reins/compute-temporal";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../packages/compute/temporal/src/options.ts";

test.each([
  ["silence", (options) => processCompute({ command: ["reins"], ...options })],
  ["timeout", (options) => modalCompute({ image: "reins", ...options })],
  ["heartbeatTimeout", temporalCompute],
  ["sweepEvery", temporalCompute],
  ["startTimeout", temporalCompute],
])("a %s that no timer can keep is refused", (name, create) => {
  for (const value of [0, "30d"]) {
    expect(() => create({ [name]: value })).toThrow(`compute.${name}: Give a duration from 1ms to 14d.`);
  }
});

/** Stands for the SDK's connection to a server without TLS. The real one takes ten seconds to give up. */
const plainServer = {
  async connect({ tls }) {
    if (tls) throw new Error("Failed to connect before the deadline");
    return "connected";
  },
};

test("a key for Temporal turns TLS on, and the hint names the setting that turns it off", async () => {
  const settings = { address: "127.0.0.1:9", apiKeyEnv: "TEST_TEMPORAL_KEY" };
  await expect(connect(settings, plainServer)).rejects.toMatchObject({
    hint: expect.stringContaining("export TEST_TEMPORAL_KEY="),
  });

  vi.stubEnv("TEST_TEMPORAL_KEY", "made-up");
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(connect(settings, plainServer)).rejects.toMatchObject({ hint: expect.stringContaining("compute.tls") });
  expect(await connect({ ...settings, tls: false }, plainServer)).toBe("connected");
});

test("a key that is pasted into compute.apiKeyEnv is not repeated", async () => {
  const error = await connect({ apiKeyEnv: "eyJhbGci0iJ9x7Qz.made.up" }, plainServer).catch((thrown) => thrown);
  expect(error.code).toBe("INVALID_INPUT");
  expect(`${error.message} ${error.hint}`).not.toContain("eyJ");
});
