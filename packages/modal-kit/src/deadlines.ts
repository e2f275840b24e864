import { type ModalClient, type ModalSandbox, ReinsError } from "@reins/core";
import { withTimeLimit } from "@reins/core/internal";

export const requestMs = 60_000;
/** For what may build an image or move a large file. */
const slowRequestMs = 600_000;

/** Rejects if the request takes too long. The SDK has no time limit, and waits as long as a rate limit asks. */
export function withDeadline<Value>(what: string, withinMs: number, request: Promise<Value>): Promise<Value> {
  const message = `Modal could not ${what}: no answer came in ${withinMs / 1000} s.`;
  const hint = "Check that this machine can reach Modal, and try again.";
  return withTimeLimit(request, withinMs, () => new ReinsError("MODAL_FAILED", message, { hint }));
}

function sandboxWithDeadlines(sandbox: ModalSandbox): ModalSandbox {
  return {
    id: sandbox.id,
    exec: (argv, options) => withDeadline("start a command", requestMs, sandbox.exec(argv, options)),
    makeDirectory: (path) => withDeadline(`make ${path}`, requestMs, sandbox.makeDirectory(path)),
    writeFile: (path, content) => withDeadline(`write ${path}`, slowRequestMs, sandbox.writeFile(path, content)),
    readFile: (path) => withDeadline(`read ${path}`, slowRequestMs, sandbox.readFile(path)),
    listFiles: (path) => withDeadline(`list ${path}`, requestMs, sandbox.listFiles(path)),
    terminate: () => withDeadline("end a Sandbox", requestMs, sandbox.terminate()),
    detach: () => sandbox.detach(),
  };
}

/** Gives every request a time limit. How long a started command may take is for its caller to say. */
export function withDeadlines(client: ModalClient): ModalClient {
  return {
    async create(spec) {
      const creating = client.create(spec);
      try {
        return sandboxWithDeadlines(await withDeadline("create a Sandbox", slowRequestMs, creating));
      } catch (error) {
        // A Sandbox that is created after the deadline would still be billed, so end it.
        creating.then((sandbox) => sandbox.terminate()).catch(() => {});
        throw error;
      }
    },
    async find(id) {
      const sandbox = await withDeadline("find a Sandbox", requestMs, client.find(id));
      return sandbox && sandboxWithDeadlines(sandbox);
    },
    close: () => client.close(),
  };
}
