import { scriptedModel } from "@reins/testkit";

const code = `const tickets = await sdk.tickets.open();
return Promise.all(tickets.map(async ({ orderId, message }) => {
  const { item } = await sdk.orders.get({ id: orderId });
  const { cents, grounds } = await sdk.refunds.prepare({ orderId });
  if (cents === 0) return \`No refund for order \${orderId} (\${item}). \${grounds}\`;
  try {
    return await sdk.refunds.issue({ orderId, cents });
  } catch (error) {
    if (error.code !== "DENY_REQUESTABLE") throw error;
    return error.request(\`"\${message}" \${grounds}\`)
      .catch((refusal) => \`No refund for order \${orderId} (\${item}). \${refusal.message}\`);
  }
}));`;

/** Not a real model: it always submits the program above, and then reads out what the program returned. */
export const model = scriptedModel(({ results: [result] }) => {
  if (!result) return { calls: [{ name: "run_code", input: { code } }] };
  return Array.isArray(result.output) ? result.output.join("\n") : `The program failed: ${result.error?.message}`;
}, "support");
