import { z } from "zod";
import { didYouMean } from "../names.ts";

export const builtInRuntimes = ["native", "claude-code", "codex", "cursor", "gemini"] as const;

const nativeAliases = ["perstack", "local"] as const;
const word = z.string().regex(/^[a-z0-9][a-z0-9_-]*$/);

function explain({ input }: { input?: unknown }): string {
  const name = String(input);
  const related = builtInRuntimes.find(
    (known) => name.length > 2 && (known.startsWith(name) || name.startsWith(known)),
  );
  const choices = `Use ${builtInRuntimes.join(", ")}, or scope/name for a third party's.`;
  const suggestion = didYouMean(related ?? name, builtInRuntimes);
  return [`Unknown runtime ${JSON.stringify(input)}.`, suggestion, choices].filter(Boolean).join(" ");
}

export const runtimeNameSchema = z
  .union(
    [
      z.enum(builtInRuntimes),
      z.enum(nativeAliases).transform(() => "native" as const),
      z.templateLiteral([word, "/", word]),
    ],
    { error: explain },
  )
  .describe("What runs a task: the built-in loop, a harness, or `scope/name` for a third party's.");

export type RuntimeName = z.infer<typeof runtimeNameSchema>;
