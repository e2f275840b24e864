import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A prepared statement is sent without its text, but a change always names its action. */
const isChange = /create|acquire|append|renew|post(?!gres)|remove/;

/** A loopback proxy to the server at `url` that can lose the reply to a change after it has committed. */
export async function lossyProxy(url) {
  const target = new URL(url);
  let afterLoss: (() => unknown) | undefined;
  const proxy = createServer((client) => {
    const server = connect(Number(target.port), target.hostname);
    let losing: typeof afterLoss;
    client.on("data", (data) => {
      if (afterLoss && isChange.test(data.toString("latin1"))) {
        losing = afterLoss;
        afterLoss = undefined;
      }
      server.write(data);
    });
    server.on("data", async (data) => {
      if (!losing) return void client.write(data);
      const readyForQuery = "Z\0\0\0\x05I";
      if (!data.includes(readyForQuery)) return;
      await losing();
      client.destroy();
    });
    client.on("error", () => {}).on("close", () => server.destroy());
    server.on("error", () => {}).on("close", () => client.destroy());
  });
  await new Promise((listening) => proxy.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void proxy.close());
  const lossy = {
    url: url.replace(`:${target.port}/`, `:${proxy.address().port}/`),
    lost: 0,
    /** `meanwhile` runs after the commit and before the client learns that its connection broke. */
    loseNextReply(meanwhile = () => {}) {
      afterLoss = () => {
        lossy.lost++;
        return meanwhile();
      };
    },
  };
  return lossy;
}
