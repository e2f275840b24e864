import { type ModalClient, type ModalSandbox, ReinsError } from "@reins/core";

export const requestMs = 60_000;
/** For what may build an image or move a large file. */
const slowRequestMs = 600_000;

/** The SDK sets no deadline of its own, and waits out a throttle for as long as it is told to. */
export function answered<Value>(what: string, withinMs: number, request: Promise<Value>): Promise<Value> {
  const { promise: late, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => {
    const message = `Modal could not ${what}: no answer came in ${withinMs / 1000} s.`;
    reject(
      new ReinsError("MODAL_FAILED", message, { hint: "Check that this machine can reach Modal, and try again." }),
    );
  }, withinMs);
  return Promise.race([request, late]).finally(() => clearTimeout(timer));
}

function bounded(sandbox: ModalSandbox): ModalSandbox {
  return {
    id: sandbox.id,
    exec: (argv, options) => answered("start a command", requestMs, sandbox.exec(argv, options)),
    makeDirectory: (path) => answered(`make ${path}`, requestMs, sandbox.makeDirectory(path)),
    writeFile: (path, content) => answered(`write ${path}`, slowRequestMs, sandbox.writeFile(path, content)),
    readFile: (path) => answered(`read ${path}`, slowRequestMs, sandbox.readFile(path)),
    listFiles: (path) => answered(`list ${path}`, requestMs, sandbox.listFiles(path)),
    terminate: () => answered("end a Sandbox", requestMs, sandbox.terminate()),
    detach: () => sandbox.detach(),
  };
}

/** Gives every request a time limit. How long a started command may take is for its caller to say. */
export function withDeadlines(client: ModalClient): ModalClient {
  return {
    async create(spec) {
      const creating = client.create(spec);
      try {
        return bounded(await answered("create a Sandbox", slowRequestMs, creating));
      } catch (error) {
        // One that arrives after all would be billed.
        creating.then((sandbox) => sandbox.terminate()).catch(() => {});
        throw error;
      }
    },
    async find(id) {
      const sandbox = await answered("find a Sandbox", requestMs, client.find(id));
      return sandbox && bounded(sandbox);
    },
    close: () => client.close(),
  };
}
