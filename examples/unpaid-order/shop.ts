// Stands for the world outside: a shop that announces an order, and a mailer and a chat that print what they get.
import { createHmac } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Signs the order as Standard Webhooks says. The same order has the same id, however often it is sent. */
export function announce(url: string, secret: string, order: string): Promise<Response> {
  const id = `order-${order}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const body = JSON.stringify({ order, customer: "customer@example.com" });
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
  return fetch(url, { method: "POST", headers, body });
}

if (process.argv[1] === import.meta.filename) {
  const server = createServer(async (request, response) => {
    const { text } = (await json(request)) as { text: string };
    console.log(`${request.url}: ${text}`);
    response.end();
  });
  server.listen(8090, "127.0.0.1");

  const order = process.argv[2] ?? "17";
  const response = await announce("http://127.0.0.1:8081/hooks/ordered", process.env.SHOP_SECRET ?? "", order);
  console.log(response.status, await response.text());
}
