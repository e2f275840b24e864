import type { DatabaseSync } from "node:sqlite";
import { defineAction, type HostOptions } from "@reins/host";
import { z } from "zod";
import { dollars } from "./database.ts";

const ticket = z.object({ id: z.int(), orderId: z.int(), message: z.string() });
const order = z.object({
  id: z.int(),
  item: z.string(),
  cents: z.int(),
  parcel: z.enum(["delivered", "damaged", "lost"]),
});
const refund = z.object({ orderId: z.int(), cents: z.int().positive() });

const shareDue = { lost: 1, damaged: 0.5, delivered: 0 };

/** All that the agent can do to the shop. It never sees the database itself. */
export function shopActions(database: DatabaseSync): HostOptions["actions"] {
  function findOrder(id: number): z.infer<typeof order> {
    const row = database.prepare("SELECT * FROM orders WHERE id = ?").get(id);
    if (!row) throw new Error(`There is no order ${id}.`);
    return order.parse(row);
  }

  function describe({ orderId, cents }: z.infer<typeof refund>): string {
    const { item, cents: paid } = findOrder(orderId);
    if (cents > paid) throw new Error(`Only ${dollars(paid)} was paid for order ${orderId}.`);
    return `${dollars(cents)} of ${dollars(paid)} for order ${orderId} (${item})`;
  }

  return [
    defineAction({
      name: "tickets.open",
      description: "The tickets whose order has had no refund.",
      realm: "support",
      kind: "read",
      output: z.array(ticket),
      run: () =>
        z
          .array(ticket)
          .parse(database.prepare("SELECT * FROM tickets WHERE orderId NOT IN (SELECT orderId FROM refunds)").all()),
    }),
    defineAction({
      name: "orders.get",
      description: "One order, with what the carrier says of its parcel.",
      realm: "support",
      kind: "read",
      input: z.object({ id: z.int() }),
      output: order,
      run: ({ id }) => findOrder(id),
    }),
    defineAction({
      name: "refunds.prepare",
      description: "Works out what the shop's terms say is due. Changes nothing.",
      realm: "billing",
      kind: "prepare",
      input: z.object({ orderId: z.int() }),
      output: z.object({ cents: z.int(), grounds: z.string() }),
      run({ orderId }) {
        const { cents, parcel } = findOrder(orderId);
        const share = shareDue[parcel];
        return { cents: Math.round(cents * share), grounds: `The parcel was ${parcel}, so ${share * 100}% is due.` };
      },
    }),
    defineAction({
      name: "refunds.issue",
      description: "Pays a refund. An order can have only one.",
      realm: "billing",
      kind: "write",
      risk: "high",
      irreversible: true,
      // After a crash the call is repeated with the same key, and the insert below then does nothing.
      recovery: "idempotent",
      input: refund,
      output: z.string(),
      dryRun: (input) => `Would refund ${describe(input)}`,
      run(input, { idempotencyKey }) {
        const done = `Refunded ${describe(input)}`;
        database
          .prepare("INSERT INTO refunds VALUES (?, ?, ?) ON CONFLICT (key) DO NOTHING")
          .run(input.orderId, input.cents, idempotencyKey);
        return done;
      },
    }),
  ];
}
