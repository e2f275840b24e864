import { printResult } from "../output.ts";
import type { Invocation } from "../table.ts";

export default async function sdk({ flags, host }: Invocation): Promise<void> {
  const types = await (await host()).sdk();
  await printResult(flags, { types }, () => types);
}
