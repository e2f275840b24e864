// The same first agent, twice. `tsc` checks both, and agents.test.ts runs both and compares their lengths.
import { createHost, defineAgent, type HostOptions } from "@reins/host";
import { type LanguageModel, Output, ToolLoopAgent, tool } from "ai";
import { z } from "zod";

export async function withReins(model: NonNullable<HostOptions["models"]>[string]): Promise<number> {
  const agent = defineAgent({
    instruction: "Answer questions about orders.",
    tools: {
      getOrder: { kind: "read", input: z.object({ id: z.string() }), run: ({ id }) => ({ id, cents: 4200 }) },
    },
    output: z.object({ cents: z.number() }),
  });
  const host = await createHost({ models: { default: model } });
  const output = await host.generate(agent, "What did A1 cost?");
  return output.cents;
}

export async function withAiSdk(model: LanguageModel): Promise<number> {
  const agent = new ToolLoopAgent({
    model,
    instructions: "Answer questions about orders.",
    tools: {
      getOrder: tool({ inputSchema: z.object({ id: z.string() }), execute: ({ id }) => ({ id, cents: 4200 }) }),
    },
    output: Output.object({ schema: z.object({ cents: z.number() }) }),
  });
  const { output } = await agent.generate({ prompt: "What did A1 cost?" });
  return output.cents;
}
