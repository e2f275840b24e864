import { actingUser } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";

export default async function cancel({ args: [reference = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  // Looked up once, since `last` may name another run by the time that this one has stopped.
  const { id: runId } = await host.get(reference);
  await host.cancel(runId, { by: actingUser(flags) });

  // The run may have finished by itself first.
  const { id, status } = await host.get(runId);
  await printResult(flags, { id, status }, () => `Run ${id} ${status}.`);
}
