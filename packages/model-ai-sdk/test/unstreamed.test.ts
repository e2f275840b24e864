import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogle } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { scriptedModel, startModelServer } from "@reins/testkit";
import { expect, onTestFinished, test } from "vitest";
import { aiSdkModel } from "../src/index.ts";
import { ask, lookup } from "./support.ts";

const call = { id: "a", name: "lookup", input: { word: "tide" } };
const script = [{ reasoning: "Hm.", text: "Looking.", calls: [call] }];
const createScripted = () => () => scriptedModel(script);

test.each(Object.entries({ createAnthropic, createGoogle, createOpenAI, createOpenAICompatible, createScripted }))(
  "a reply that is not streamed is read whole: %s",
  async (_, create) => {
    const server = await startModelServer(script);
    onTestFinished(server.close);
    const model = create({ name: "work", baseURL: server.url, apiKey: "key" })("m");
    const { specificationVersion, provider, modelId } = model;

    const reply = await ask(
      aiSdkModel({ specificationVersion, provider, modelId, doGenerate: (options) => model.doGenerate(options) }),
      { tools: [lookup] },
    );

    expect(reply.message.content.toSorted((a, b) => a.type.localeCompare(b.type))).toMatchObject([
      { text: "Hm." },
      { text: "Looking." },
      { call },
    ]);
  },
);
