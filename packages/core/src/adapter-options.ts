import type { z } from "zod";
import { type Problem, refuseErrors } from "./error.ts";
import { didYouMean } from "./names.ts";

/** Checks an adapter's own options, which stand under `key` in the host configuration. Throws `INVALID_INPUT`. */
export function parseOptions<Schema extends z.ZodObject>(
  key: string,
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const { data, error } = schema.safeParse(value ?? {}, {
    jitless: true,
    error: ({ input }) => (input === undefined ? "This is required." : undefined),
  });
  const known = Object.keys(schema.shape);
  const problems = (error?.issues ?? []).flatMap((issue): Problem[] => {
    const path = [key, ...issue.path.map(String)];
    if (issue.code !== "unrecognized_keys") return [{ severity: "error", path, message: issue.message }];
    return issue.keys.map((name) => {
      const hint = issue.path.length > 0 ? undefined : (didYouMean(name, known) ?? `Use ${known.join(", ")}.`);
      return { severity: "error", path: [...path, name], message: "There is no such option.", hint };
    });
  });
  refuseErrors(problems);
  return data as z.output<Schema>;
}
