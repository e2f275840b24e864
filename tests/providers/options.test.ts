import { expect, test } from "vitest";
import { ask, call, hostOn } from "./services.ts";

/** A run of two turns, so that a warning that is given for each request shows twice. */
async function runWith(service, options, profile = {}) {
  const model = ({ results }) => (results.length === 0 ? { calls: [call("look")] } : "teal");
  const actions = [{ name: "look", kind: "read", input: { type: "object" }, run: () => "teal" }];
  const { run, server } = await hostOn(service, model, { actions }, { profile: { options, ...profile } });
  const result = await run(ask({ tools: ["look"] }));
  expect(result).toMatchObject({ status: "completed", output: "teal" });
  expect(server.refusals()).toEqual([]);
  return { body: server.requests.at(-1).body, warnings: result.warnings };
}

const penalties = { presencePenalty: 0.1, frequencyPenalty: 0.3 };
const forGemini = { temperature: 0, topP: 0.9, topK: 5, seed: 7, stopSequences: ["END"], maxOutputTokens: 900 };

test.each([
  [
    "Claude with a thinking budget",
    { reasoning: false },
    { temperature: 0, topK: 5, stopSequences: ["END"], maxOutputTokens: 900 },
    { temperature: 0, top_k: 5, stop_sequences: ["END"], max_tokens: 900 },
  ],
  ["OpenAI", { id: "vendor/gpt-4.1" }, { temperature: 0, topP: 0.9 }, { temperature: 0, top_p: 0.9 }],
  ["Gemini", {}, forGemini, { generationConfig: forGemini }],
  [
    "llama.cpp",
    {},
    { temperature: 0, topP: 0.9, seed: 7, stopSequences: ["END"], ...penalties, top_k: 5 },
    { temperature: 0, top_p: 0.9, seed: 7, stop: ["END"], presence_penalty: 0.1, frequency_penalty: 0.3, top_k: 5 },
  ],
])("%s is sent the standard settings in its own terms", async (service, profile, settings, expected) => {
  const { body, warnings } = await runWith(service, { vendor: settings }, profile);

  expect(body).toMatchObject(expected);
  expect(body).not.toHaveProperty("topP");
  expect(warnings).toEqual([]);
});

test("settings may be under the vendor's name, and cannot raise the profile's limit", async () => {
  const options = { google: { temperature: 0.5, maxOutputTokens: 9000 } };
  const { body, warnings } = await runWith("Gemini", options, { maxOutputTokens: 800 });

  expect(body.generationConfig).toMatchObject({ temperature: 0.5, maxOutputTokens: 800 });
  expect(warnings).toEqual([]);
});

test.each([
  ["Claude", { temperature: 0.2 }, /option temperature .*not supported/],
  ["Claude", { seed: 7 }, /option seed /],
  ["OpenAI", { temperature: 0.2 }, /option temperature .*reasoning models/],
  ["Gemini", { sharedRequestType: "flex" }, /option sharedRequestType .*Vertex/],
  ["llama.cpp", { topK: 5 }, /option topK /],
  ["Claude", { top_k: 5 }, /ignores options\.vendor\.top_k\./],
  ["Claude", { metadata: { user_id: "ann" } }, /ignores options\.vendor\.metadata\.user_id\./],
  ["OpenAI", { reasoning: { effort: "low" } }, /ignores options\.vendor\.reasoning\. /],
  [
    "Gemini",
    { thinkingConfig: { include_thoughts: true } },
    /ignores options\.vendor\.thinkingConfig\.include_thoughts/,
  ],
])("%s warns once that %j has no effect", async (service, settings, warning) => {
  const { warnings } = await runWith(service, { vendor: settings });

  expect(warnings).toEqual([expect.stringMatching(warning)]);
});

test.each(["Claude", "OpenAI", "Gemini", "llama.cpp"])("%s warns of options under another name", async (service) => {
  const { warnings } = await runWith(service, { vendr: { temperature: 0.2 } });

  expect(warnings).toEqual([expect.stringContaining("ignores options.vendr. Its options go under options.vendor.")]);
});

test.each([
  ["Claude", { metadata: { userId: "ann" }, thinking: { type: "adaptive" } }, { metadata: { user_id: "ann" } }],
  ["OpenAI", { metadata: { any_key: "a" }, user: "ann" }, { metadata: { any_key: "a" }, user: "ann" }],
  [
    "Gemini",
    { safetySettings: [{ category: "HARM_CATEGORY_HARASSMENT", threshold: "OFF" }] },
    { safetySettings: [{ threshold: "OFF" }] },
  ],
  ["llama.cpp", { chat_template_kwargs: { a: [1] }, user: "ann" }, { chat_template_kwargs: { a: [1] }, user: "ann" }],
])("%s takes its own options without a warning", async (service, settings, expected) => {
  const { body, warnings } = await runWith(service, { vendor: settings });

  expect(body).toMatchObject(expected);
  expect(warnings).toEqual([]);
});
