// The entry of a worker thread, which holds one program at a time. It is an export only so that it gets built.
import { parentPort, workerData } from "node:worker_threads";
import { createInterpreter, type Interpreter } from "./interpreter.ts";
import { stackLimit } from "./limits.ts";
import type { Command, Reply } from "./protocol.ts";
import { syntaxError, toJavaScript } from "./source.ts";

let interpreter: Interpreter | undefined;

async function handleCommand({ setup, deliveries }: Command): Promise<Reply> {
  let reply: Reply = { requests: [] };
  if (setup) {
    let javaScript: string;
    try {
      javaScript = toJavaScript(setup.code);
    } catch (thrown) {
      const error = syntaxError(setup.code, thrown);
      // Otherwise the parser crashed, on code nested too deeply, and cannot be used again.
      const tooDeep = { ...stackLimit, message: "The program's code is nested too deeply.", hint: "Flatten it." };
      return { requests: [], outcome: { error: error ?? tooDeep, logs: [] }, crashedParser: !error };
    }
    interpreter = await createInterpreter(workerData, setup);
    reply = interpreter.start(javaScript);
  }
  for (const delivery of deliveries) {
    if (interpreter && !reply.outcome) reply = interpreter.deliver(delivery);
  }
  if (reply.outcome) interpreter = undefined;
  return reply;
}

// A rejection ends the thread, and reaches the host as the worker's error.
parentPort?.on("message", async (command: Command) => {
  const reply = await handleCommand(command);
  parentPort?.postMessage(reply);
});
