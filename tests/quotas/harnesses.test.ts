import { describe, expect, test } from "vitest";
import { deadEnd, harnesses, harnessNames, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { compileCache } from "../support/compile-cache.ts";
import { manifest, prompt } from "../support/host.ts";
import { profile, quotaHost, usage } from "./support.ts";

describe.runIf(hasHarnesses)("a real harness, with a scripted model", () => {
  test.each(harnessNames)("%s is stopped before the call that a quota has no room for", async (runtime) => {
    const script = ({ tools }) => ({
      calls: [{ name: tools.find((name) => name.endsWith("look")), input: {} }],
      usage,
    });
    const [server, proxy] = await Promise.all([modelServer(script), deadEnd()]);
    const env = { ...compileCache, ...proxy.env };
    const { run, host } = await quotaHost([{ per: "host", period: "1d", maxCostUsd: 2 }], {
      providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
      models: { default: { id: "scripted/model", price: profile.price } },
      runtimes: { [runtime]: { command: harnesses[runtime].command, provider: "scripted", env } },
      actions: [{ name: "look", kind: "read", run: () => "Seen." }],
    });
    const result = await run(manifest([prompt("ask", "Go", { runtime, tools: ["look"] })]));
    expect(result).toMatchObject({ reason: "quota", usage: { costUsd: 2 } });
    expect(server.requests).toHaveLength(2);
    expect(await host.quotas()).toMatchObject([{ used: { costUsd: 2 }, reserved: { costUsd: 0 } }]);
  });
});
