import { refuseErrors } from "@reins/core";
import { parseValue } from "@reins/formats";
import type { z } from "zod";

/** Checks a value that was given in code, and throws `INVALID_INPUT`. The paths of its problems start at `field`. */
export function parseInput<Value>(schema: z.ZodType<Value>, given: unknown, field?: string): Value {
  const { value, problems } = parseValue(schema, given);
  refuseErrors(field ? problems.map((problem) => ({ ...problem, path: [field, ...(problem.path ?? [])] })) : problems);
  return value as Value;
}
