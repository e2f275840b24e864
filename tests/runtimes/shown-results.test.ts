import { describe, expect, test } from "vitest";
import { listing, scriptedServer, text, tool } from "../../packages/mcp/test/fixtures/scripted.ts";
import { fullAuto, manifest, prompt, testHost } from "../support/host.ts";
import { deadEnd, harnesses, harnessNames, hasHarnesses, modelServer } from "./support.ts";

const find = { content: [text("The ferry leaves at 07:40.")], structuredContent: { hits: 1 } };
const ferry = scriptedServer({ pages: listing(tool("find")), results: { find } });

describe.runIf(hasHarnesses)("an MCP result with text and structured content", () => {
  test.each(harnessNames)("reaches the model whole on %s", async (runtime) => {
    const server = await modelServer(({ tools, results }) => {
      const name = tools.find((offered) => offered.endsWith("find"));
      return name && results.length === 0 ? { calls: [{ name, input: {} }] } : "Done.";
    });
    const { run } = await testHost(undefined, {
      policy: fullAuto,
      connections: { ferry },
      providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
      runtimes: {
        [runtime]: { command: harnesses[runtime].command, provider: "scripted", env: (await deadEnd()).env },
      },
    });

    const { output } = await run(manifest([prompt("ask", "When?", { runtime, tools: ["ferry__find"] })]));

    expect(output).toBe("Done.");
    expect(JSON.stringify(server.requests.flatMap(({ results }) => results))).toMatch(/leaves at 07:40.*hits/);
  });
});
