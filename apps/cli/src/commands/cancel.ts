import { person } from "../flag-values.ts";
import { printResult } from "../output.ts";
import type { Invocation } from "../table.ts";

export default async function cancel({ args: [reference = ""], flags, host: open }: Invocation): Promise<void> {
  const host = await open();
  // Looked up once, since `last` may name another run by the time that this one has stopped.
  const runId = (await host.get(reference)).id;
  await host.cancel(runId, { by: person(flags) });
  // The run may have finished by itself first.
  const { id, status } = await host.get(runId);
  await printResult(flags, { id, status }, () => `Run ${id} ${status}.`);
}
