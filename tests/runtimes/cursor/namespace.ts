import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import type { Server } from "node:http";
import { needs } from "../../support/services.ts";

const unshare = ["--user", "--map-root-user", "--net"];
const loopbackUp = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up';

export const hasNamespaces = needs(
  "a network namespace (unshare, nsenter and ip, on Linux)",
  spawnSync("unshare", [...unshare, "sh", "-c", `${loopbackUp} && nsenter --version`]).status === 0,
);

// A socket stays in the namespace in which it was made, whichever process then listens on it.
const socketMaker = `
process.on("message", () => {
  const server = require("node:net").createServer();
  server.listen(0, "127.0.0.1", () => process.send(server.address().port, server, () => server.close()));
});
process.send("ready");`;

/** A network that has loopback alone, so that nothing in it can reach Cursor's real service. */
export async function openNamespace() {
  const holder = spawn(
    "unshare",
    [...unshare, "sh", "-c", `${loopbackUp} && exec "$@"`, "sh", process.execPath, "-e", socketMaker],
    { stdio: ["ignore", "inherit", "inherit", "ipc"] },
  );
  await once(holder, "message");
  let queue: Promise<unknown> = Promise.resolve();

  async function listenInside(server: Server): Promise<string> {
    holder.send("socket");
    const [port, socket] = await once(holder, "message");
    await once(server.listen(socket), "listening");
    return `http://127.0.0.1:${port}`;
  }

  return {
    /** The same command, run in the namespace. It replaces `nsenter`, so it gets the signals. */
    inside(command: string[]): [string, ...string[]] {
      return ["nsenter", `--target=${holder.pid}`, "--user", "--net", "--preserve-credentials", ...command];
    },
    /** Makes a server of this process listen in the namespace, and gives its address there. */
    listen(server: Server): Promise<string> {
      const listening = queue.then(() => listenInside(server));
      queue = listening;
      return listening;
    },
    close: () => void holder.kill(),
  };
}

export type Namespace = Awaited<ReturnType<typeof openNamespace>>;
