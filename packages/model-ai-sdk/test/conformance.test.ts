import { modelSuite } from "@reins/testkit";
import { describe, test } from "vitest";
import { providerModel } from "../src/index.ts";

describe.each(["anthropic", "openai", "google", "openai-compatible"])("%s", (type) => {
  const open = (baseUrl) => providerModel({ name: type, type, baseUrl, apiKey: "test-key" }, "scripted");
  for (const { name, run } of modelSuite({ open })) test(name, run);
});
