import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";

export default async function sdk({ flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const types = await host.sdk();
  await printResult(flags, { types }, () => types);
}
