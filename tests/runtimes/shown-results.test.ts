import { describe, expect, test } from "vitest";
import { listing, scriptedServer, text, tool } from "../../packages/mcp/test/fixtures/scripted.ts";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, prompt, testHost } from "../support/host.ts";
import { deadEnd, harnesses, harnessNames, hasHarnesses, modelServer } from "./support.ts";

const find = { content: [text("The ferry leaves at 07:40.")], structuredContent: { hits: 1 } };
const ferry = scriptedServer({ pages: listing(tool("find")), results: { find } });

describe.runIf(hasHarnesses)("a result", () => {
  test.each(harnessNames)("reaches the model on %s: whole from MCP, and as plain text from read", async (runtime) => {
    const server = await modelServer(({ tools, results }) => {
      const name = tools.find((offered) => offered.endsWith("find"));
      const read = { name: tools.find((offered) => offered.endsWith("read")), input: { path: "a.js" } };
      return name && results.length === 0 ? { calls: [{ name, input: {} }, read] } : "Done.";
    });
    const { run } = await testHost(undefined, {
      policy: fullAuto,
      workspace: project({ "a.js": 'if (a)\n\tsay("b\\n");\n' }),
      connections: { ferry },
      providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
      runtimes: {
        [runtime]: { command: harnesses[runtime].command, provider: "scripted", env: (await deadEnd()).env },
      },
    });

    const { output } = await run(manifest([prompt("ask", "When?", { runtime, tools: ["ferry__find", "read"] })]));

    expect(output).toBe("Done.");
    expect(JSON.stringify(server.requests.flatMap(({ results }) => results))).toMatch(/leaves at 07:40.*hits/);
    const outputs = server.requests.flatMap(({ results }) => results.map(({ output }) => output));
    expect(outputs).toContainEqual(expect.stringContaining('1|if (a)\n2|\tsay("b\\n");'));
  });
});
