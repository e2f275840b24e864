// The entry of a worker thread, which holds one program at a time. It is an export only so that it gets built.
import { parentPort, workerData } from "node:worker_threads";
import { stackLimit } from "./limits.ts";
import { createMachine, type Machine } from "./machine.ts";
import type { Command, Reply } from "./protocol.ts";
import { syntaxError, toJavaScript } from "./source.ts";

let machine: Machine | undefined;

async function obey({ boot, deliveries }: Command): Promise<Reply> {
  let reply: Reply = { requests: [] };
  if (boot) {
    let javaScript: string;
    try {
      javaScript = toJavaScript(boot.code);
    } catch (thrown) {
      const error = syntaxError(boot.code, thrown);
      // Otherwise the parser crashed, on code nested too deeply, and cannot be used again.
      const tooDeep = { ...stackLimit, message: "The program's code is nested too deeply.", hint: "Flatten it." };
      return { requests: [], outcome: { error: error ?? tooDeep, logs: [] }, spent: !error };
    }
    machine = await createMachine(workerData, boot);
    reply = machine.start(javaScript);
  }
  for (const delivery of deliveries) {
    if (machine && !reply.outcome) reply = machine.deliver(delivery);
  }
  if (reply.outcome) machine = undefined;
  return reply;
}

// A rejection ends the thread, and reaches the host as the worker's error.
parentPort?.on("message", async (command: Command) => parentPort?.postMessage(await obey(command)));
