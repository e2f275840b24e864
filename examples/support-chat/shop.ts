// The application's own data, and the functions that the agent may call.
import { appendFileSync } from "node:fs";
import { defineAction } from "@reins/host";
import { z } from "zod";

const orders = [
  { tenant: "acme", id: "A1", cents: 4200, parcel: "lost" },
  { tenant: "globex", id: "G1", cents: 990, parcel: "lost" },
];

function orderOf(tenant: string | undefined, id: string) {
  const order = orders.find((each) => each.tenant === tenant && each.id === id);
  if (!order) throw new Error(`There is no order ${id}.`);
  return order;
}

/** Each refund adds a line to `refundsFile`, so one that was made twice would show. */
export function shopActions(refundsFile: string) {
  const getOrder = defineAction({
    name: "orders.get",
    description: "Look up an order.",
    kind: "read",
    input: z.object({ id: z.string() }),
    run: ({ id }, { principal }) => orderOf(principal.tenant, id),
  });

  const refund = defineAction({
    name: "orders.refund",
    description: "Refund an order in full.",
    kind: "write",
    input: z.object({ id: z.string() }),
    run({ id }, { principal }) {
      const { tenant, cents } = orderOf(principal.tenant, id);
      appendFileSync(refundsFile, `${tenant} ${id} ${cents}\n`);
      return { refunded: cents };
    },
  });

  return [getOrder, refund];
}
