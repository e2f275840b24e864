import { modalCompute } from "@reins/compute-modal";
import { processCompute } from "@reins/compute-process";
import { temporalCompute } from "@reins/compute-temporal";
import { expect, test } from "vitest";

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
