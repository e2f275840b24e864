import { withAttachments } from "../attachments.ts";
import { startRun } from "../attempt/start.ts";
import type { Invocation } from "../invocation.ts";
import { readPipedInput } from "../piped-input.ts";

export default async function ask(invocation: Invocation): Promise<number> {
  const { args, flags } = invocation;
  const [text = ""] = args;
  const input = await readPipedInput({ wait: flags.stdin === true });
  const message = await withAttachments(text, flags.attach);
  return startRun(invocation, (host, options) =>
    host.ask(message, { ...options, input, continue: flags.continue, sourceFiles: flags.attach }),
  );
}
