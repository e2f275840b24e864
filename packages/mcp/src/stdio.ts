import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { messageOf } from "@reins/core";
import { maxMessageBytes } from "./limits.ts";
import { messageReader } from "./message-reader.ts";
import { type ProcessGroup, startGroup } from "./process-group.ts";
import { quote } from "./remote-tool.ts";
import { type Server, withoutSecrets } from "./setup.ts";
import { waitAtMost } from "./waiting.ts";

export interface StdioTransport extends Transport {
  diagnosis(): string;
  /** Whether the server has printed anything but messages on its standard output. */
  hasOtherOutput(): boolean;
}

const maxStderrLength = 4000;
/** How long the last output may take to arrive after an exit. A surviving child can hold the pipes open for ever. */
const drainMs = 200;

/** In place of the SDK's transport, which leaves a server's children running and keeps the host from exiting. */
export function stdioTransport(server: Server, command: string): StdioTransport {
  const { config, setup } = server;
  let starting: Promise<void> | undefined;
  let closing: Promise<void> | undefined;
  let group: ProcessGroup | undefined;
  let dispose: (() => Promise<void>) | undefined;
  let stderr = "";
  let exitReason = "";
  let lastOtherOutput = "";
  const read = messageReader(maxMessageBytes, {
    message: (message) => transport.onmessage?.(message),
    noise(line) {
      lastOtherOutput = line;
    },
  });

  async function start(): Promise<void> {
    const cwd = resolve(setup.cwd, config.cwd ?? ".");
    if (!existsSync(cwd)) throw new Error(`its folder ${cwd} does not exist`);
    const argv = [command, ...(config.args ?? [])];
    const wrapped = config.sandbox ? await setup.wrap?.(argv) : undefined;
    dispose = wrapped && (async () => wrapped.dispose());
    group = await startGroup(wrapped?.argv ?? argv, cwd, { ...setup.env, ...config.env }).catch((error) => {
      throw error.code === "ENOENT" ? new Error(`the program ${error.path} was not found`) : error;
    });

    const { leader } = group;
    leader.stdout.on("data", receive);
    leader.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr += text;
      // The cut may fall inside a secret, whose rest could no longer be recognised. So the cut word is dropped too.
      if (stderr.length > maxStderrLength) stderr = stderr.slice(-maxStderrLength).replace(/^\S{1,500}/, "");
    });
    leader.once("exit", async (code, signal) => {
      exitReason ||= signal ? ` It was ended by ${signal}.` : ` It exited with code ${code}.`;
      await waitAtMost(once(leader, "close"), drainMs);
      await transport.close();
    });
  }

  function receive(chunk: Buffer): void {
    try {
      read(chunk);
    } catch (error) {
      exitReason = ` It sent a message of ${messageOf(error)}.`;
      void transport.close();
    }
  }

  function diagnosis(): string {
    const noise =
      lastOtherOutput && ` Its last output that was no MCP message: ${quote(withoutSecrets(server, lastOtherOutput))}.`;
    const errorOutput = stderr.trim() && ` Its standard error:\n${stderr.trim()}`;
    return exitReason + noise + errorOutput;
  }

  async function close(): Promise<void> {
    await starting?.catch(() => undefined);
    transport.onclose?.();
    await group?.end();
    group?.leader.stdout.destroy();
    group?.leader.stderr.destroy();
    // The SDK closes without waiting, so a failure to tidy up would be an unhandled rejection.
    await dispose?.().catch(() => undefined);
  }

  const transport: StdioTransport = {
    start() {
      starting ??= start();
      return starting;
    },
    close() {
      closing ??= close();
      return closing;
    },
    async send(message) {
      group?.leader.stdin.write(serializeMessage(message));
    },
    diagnosis,
    hasOtherOutput: () => lastOtherOutput !== "",
  };
  return transport;
}
