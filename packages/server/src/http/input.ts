// Reads and validates what a request brings. Invalid input throws an error that lists each problem.
import { refuseErrors } from "@reins/core";
import { parseValue } from "@reins/formats";
import { z } from "zod";
import { readJson } from "../read-json.ts";
import type { ApiContext } from "./context.ts";

const maxBodyBytes = 1024 * 1024;

export const wholeNumber = z
  .string()
  .regex(/^\d{1,9}$/, "Give a whole number.")
  .transform(Number);

export function validate<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const { value, problems } = parseValue(schema, given);
  refuseErrors(problems);
  return value as Value;
}

/** Of a repeated key, the last value counts. */
export function parseQuery<Value>(context: ApiContext, schema: z.ZodType<Value>): Value {
  const { searchParams } = new URL(context.req.url);
  return validate(schema, Object.fromEntries(searchParams));
}

/** An empty body counts as `{}`. */
export async function readBody(context: ApiContext): Promise<unknown> {
  const body = await readJson(context.req.raw, maxBodyBytes);
  return body ?? {};
}

export async function parseBody<Value>(context: ApiContext, schema: z.ZodType<Value>): Promise<Value> {
  return validate(schema, await readBody(context));
}
