import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { largestMessage } from "./background-fetch.ts";
import { type ProcessGroup, startGroup } from "./process-group.ts";
import type { Server } from "./setup.ts";
import { settled } from "./waiting.ts";

const stderrKept = 4000;
/** How long the last output may take to arrive after an exit. A surviving child can hold the pipes open for ever. */
const drainMs = 200;

/** In place of the SDK's transport, which leaves a server's children running and keeps the host from exiting. */
export function stdioTransport({ config, setup }: Server, command: string): Transport & { diagnosis(): string } {
  const buffer = new ReadBuffer({ maxBufferSize: largestMessage });
  let starting: Promise<void> | undefined;
  let closing: Promise<void> | undefined;
  let group: ProcessGroup | undefined;
  let dispose: (() => Promise<void>) | undefined;
  let stderr = "";
  let fate = "";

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
      stderr = (stderr + text).slice(-stderrKept);
    });
    leader.once("exit", async (code, signal) => {
      fate ||= signal ? ` It was ended by ${signal}.` : ` It exited with code ${code}.`;
      await settled(once(leader, "close"), drainMs);
      await transport.close();
    });
  }

  function receive(chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      fate = ` It sent a message of over ${largestMessage} bytes.`;
      void transport.close();
    }
    for (let message = nextMessage(buffer); message; message = nextMessage(buffer)) transport.onmessage?.(message);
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

  const transport: Transport & { diagnosis(): string } = {
    start: () => (starting ??= start()),
    close: () => (closing ??= close()),
    send: async (message) => void group?.leader.stdin.write(serializeMessage(message)),
    diagnosis: () => fate + (stderr.trim() && ` Its standard error:\n${stderr.trim()}`),
  };
  return transport;
}

function nextMessage(buffer: ReadBuffer): JSONRPCMessage | null {
  for (;;) {
    try {
      return buffer.readMessage();
    } catch {
      // A line of JSON that is no message, such as a log record, is noise like any other line.
    }
  }
}
