// Compiled by a test, and never run.
import { createHost, defineAction, defineConfig } from "@reins/host";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const input = z.object({ ids: z.array(z.string()), cents: z.number().default(0) });
const output = z.object({ refunded: z.number() });

const refund = defineAction({
  name: "orders.refund",
  kind: "write",
  input,
  output,
  blastRadius: ({ ids }) => ids.length,
  dryRun: ({ cents }) => cents.toFixed(),
  async run(given, { principal }) {
    expectTypeOf(given).toEqualTypeOf<{ ids: string[]; cents: number }>();
    expectTypeOf(principal.id).toEqualTypeOf<string>();
    return { refunded: given.cents };
  },
});

const plain = defineAction({
  name: "orders.get",
  kind: "read",
  input: { type: "object", properties: { id: { type: "string" } } },
  run: ({ id }) => String(id),
});

// `run` returns what the output schema takes in, which a default or a transform then changes.
const dated = defineAction({
  name: "orders.date",
  kind: "read",
  output: z.object({ at: z.date().transform((date) => date.toISOString()), note: z.string().default("") }),
  run: () => ({ at: new Date() }),
});

// @ts-expect-error: the result does not fit the output schema.
defineAction({ name: "a", kind: "read", output, run: () => ({ refunded: "1" }) });
// @ts-expect-error: the result lacks a field.
defineAction({ name: "a", kind: "read", output, run: () => ({}) });
// @ts-expect-error: the input has no such field.
defineAction({ name: "a", kind: "read", input, run: ({ id }) => id });
// @ts-expect-error: there is no such kind.
defineAction({ name: "a", kind: "delete", run: () => null });

await createHost({ actions: [refund, plain, dated] });
defineConfig({
  actions: [
    defineAction({ name: "a", kind: "read", input, output, run: ({ cents }) => ({ refunded: cents }) }),
    { name: "b", kind: "read", input: { type: "object" }, run: ({ id }, { runId }) => [id, runId] },
  ],
});
