import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";

export default async function copy({ args, flags, openHost }: Invocation): Promise<void> {
  const [key = ""] = args;
  const host = await openHost();
  const copied = await host.copyExpert(key);
  await printResult(flags, copied, () => `Wrote ${copied.file}. It now takes the place of the built-in ${key}.`);
}
