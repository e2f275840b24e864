import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { readEnvironment } from "../src/environment.ts";

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith("OTEL_")) vi.stubEnv(name, undefined);
});
afterEach(() => void vi.unstubAllEnvs());

test.each(["127.0.0.1:4318", "collector:4318", "ada:hunter2@collector"])(
  "the endpoint %s gets one warning that does not quote it, and no export",
  (endpoint) => {
    vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint);
    const { protocol, warnings } = readEnvironment();
    expect([protocol("TRACES"), protocol("METRICS")]).toEqual([undefined, undefined]);
    expect(warnings).toMatchObject([
      { message: "OTEL_EXPORTER_OTLP_ENDPOINT is not an HTTP address, so nothing is sent there." },
    ]);
  },
);

test("a signal's own endpoint is the one that counts", () => {
  vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", "collector:4318");
  vi.stubEnv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "https://collector.example/v1/traces");
  const { protocol } = readEnvironment();
  expect([protocol("TRACES"), protocol("METRICS")]).toEqual(["http/protobuf", undefined]);
});
