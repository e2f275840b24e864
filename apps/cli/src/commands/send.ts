import { withAttachments } from "../attachments.ts";
import { actingUser } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";

export default async function send({ args: [reference = "", text = ""], flags, openHost }: Invocation): Promise<void> {
  const message = await withAttachments(text, flags.attach);
  const host = await openHost();
  const sent = await host.send(reference, message, { id: flags.id, by: actingUser(flags), sourceFiles: flags.attach });

  const { status, abandoned } = await host.get(sent.runId);
  const when = status === "suspended" || abandoned ? "once the run is resumed" : "at its next turn";
  await printResult(flags, sent, () => `Sent to run ${sent.runId}. Its model reads it ${when}.`);
}
