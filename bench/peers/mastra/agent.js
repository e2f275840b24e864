// Apart from the workflows, so that they do not load it.
import { Agent } from "@mastra/core/agent";
import { createDurableAgent } from "@mastra/core/agent/durable";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";
import { loopPrompt, readPage } from "../../work.js";
import { open } from "./subject.js";

export async function toolLoop({ size, file, model }) {
  const inputSchema = z.object({ page: z.number() });
  const page = createTool({ id: "page", description: "Reads a page.", inputSchema, execute: readPage });
  const agent = new Agent({ id: "reader", name: "reader", instructions: "Read.", model, tools: { page } });
  const mastra = open(file, { agents: { reader: createDurableAgent({ agent }) } });
  return (await mastra.getAgent("reader").generate(loopPrompt, { maxSteps: size + 1 })).text;
}
