import { AssertionError } from "node:assert";
import { fileURLToPath } from "node:url";

interface Replayer<Options> {
  replay(
    runOrFile: string,
    options?: Options,
  ): Promise<{ matches: boolean; difference?: { message: string; diff: string }; decisions: { message: string }[] }>;
}

/** Replays an exported run on a host, and fails the test with the first difference and each changed decision. */
export async function assertReplays<Options>(
  host: Replayer<Options>,
  recording: string | URL,
  options?: Options,
): Promise<void> {
  const source = typeof recording === "string" ? recording : fileURLToPath(recording);
  const { matches, difference, decisions } = await host.replay(source, options);
  if (matches) return;
  const found = [difference?.message, difference?.diff, ...decisions.map(({ message }) => message)].filter(Boolean);
  const advice = "If the change is meant, run the agent again and export that run.";
  const message = [`${source} no longer replays (- recorded, + now).`, ...found, advice].join("\n");
  throw new AssertionError({ message, stackStartFn: assertReplays });
}
