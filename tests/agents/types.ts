// Never run: `tsc` checks it, with the rest of the source. Each `@ts-expect-error` fails if its line is accepted.
import { createHost, defineAction, defineAgent, defineManifest } from "@reins/host";
import { createHandler } from "@reins/server";
import { jsonSchema, tool } from "ai";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const input = z.object({ id: z.string() });
const sdkTool = tool({ inputSchema: input, execute: async ({ id }) => id });
const withJsonSchema = tool({ inputSchema: jsonSchema<{ id: string }>({}), needsApproval: true, execute: () => 1 });
const action = defineAction({ name: "orders.get", kind: "read", input, run: ({ id }) => id });
const host = await createHost({ actions: [action, { name: "orders.find", ...sdkTool }] });

const agent = defineAgent({
  instruction: "Help.",
  tools: {
    inline: {
      kind: "write",
      input: z.object({ cents: z.int().default(0) }),
      needsApproval: ({ cents }) => cents > 100,
      run(given, { principal }) {
        expectTypeOf(given).toEqualTypeOf<{ cents: number }>();
        return principal.tenant;
      },
    },
    action,
    sdkTool,
    withJsonSchema,
    asRead: { ...sdkTool, kind: "read" },
  },
  output: z.object({ stars: z.int(), at: z.string().transform((text) => new Date(text)) }),
});

expectTypeOf(await host.generate(agent, "Hi")).toEqualTypeOf<{ stars: number; at: Date }>();
expectTypeOf(await host.generate(defineAgent({ instruction: "Help." }), "Hi")).toEqualTypeOf<string>();
await createHost({ experts: [agent] });
createHandler(host, { agents: { agent }, authenticate: () => undefined });

for (const run of [await host.runExpert(agent, "Hi"), await host.resume("id", { agent })]) {
  const result = await run.result();
  // @ts-expect-error: only a completed run has an output.
  result.output;
  if (result.status === "completed") expectTypeOf(result.output.stars).toEqualTypeOf<number>();
}

// @ts-expect-error: the input has no such field.
defineAgent({ instruction: "Help.", tools: { get: { kind: "read", input, run: ({ name }) => name } } });
// @ts-expect-error: an Action says what kind it is.
defineAgent({ instruction: "Help.", tools: { get: { input, run: () => 1 } } });
// @ts-expect-error: a tool with no `execute` cannot be run.
defineAgent({ instruction: "Help.", tools: { get: tool({ inputSchema: input }) } });

defineManifest({ schemaVersion: "1.0", steps: [{ id: "a", type: "prompt", prompt: "Hi", outputSchema: input }] });
// @ts-expect-error: there is no such kind of step.
defineManifest({ schemaVersion: "1.0", steps: [{ id: "a", type: "promt", outputSchema: input }] });
