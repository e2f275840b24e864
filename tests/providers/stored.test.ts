// Version 0.1.0 stored this run. It misread three replies, and then failed when OpenRouter refused its request.
import { join } from "node:path";
import { assertReplays } from "@reins/testkit";
import { expect, test } from "vitest";
import { hostOn, standIn } from "./services.ts";

const file = join(import.meta.dirname, "fixtures/misread-0.1.0.jsonl");

test("what was misread keeps its outcome in a replay and a resume, and what was refused goes on", async () => {
  const { config, server } = await standIn("Gemini on OpenRouter", () => "No files.");
  const models = Object.fromEntries(
    ["default", "local", "openai", "gemini"].map((name) => [name, config.models.default]),
  );
  const { host, resume } = await hostOn("Gemini on OpenRouter", () => "", { providers: config.providers, models });
  await assertReplays(host, file);
  await host.import(file);

  const result = await resume("misread");

  expect(result.output).toEqual([{ colour: "red" }, "Let me check.Teal.", "", "No files."]);
  expect(result.warnings).toEqual([expect.stringContaining("wants a signature")]);
  expect(server.requests).toHaveLength(2);
  await assertReplays(host, "misread");
});
