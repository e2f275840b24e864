// Reads and validates what a request brings. Invalid input throws an error that lists each problem.
import { ReinsError, refuseErrors } from "@reins/core";
import { parseValue } from "@reins/formats";
import type { Context } from "hono";
import { z } from "zod";
import { type Allowance, readJson } from "../read-json.ts";

export const maxBodyBytes = 1024 * 1024;

export const wholeNumber = z
  .string()
  .regex(/^\d{1,9}$/, "Give a whole number.")
  .transform(Number);

export const trueOrFalse = z.enum(["true", "false"]).transform((given) => given === "true");

export function validate<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const { value, problems } = parseValue(schema, given);
  refuseErrors(problems);
  return value as Value;
}

/** Of a repeated key, the last value counts. */
export function parseQuery<Value>(context: Context, schema: z.ZodType<Value>): Value {
  const { searchParams } = new URL(context.req.url);
  return validate(schema, Object.fromEntries(searchParams));
}

/** An empty body counts as `{}`. */
export async function readBody(context: Context, maxBytes = maxBodyBytes, allowance?: Allowance): Promise<unknown> {
  const body = await readJson(context.req.raw, maxBytes, allowance);
  return body ?? {};
}

export async function parseBody<Value>(
  context: Context,
  schema: z.ZodType<Value> & { shape: object },
  maxBytes?: number,
): Promise<Value> {
  refuseInQuery(context, Object.keys(schema.shape));
  return validate(schema, await readBody(context, maxBytes));
}

/** Refuses a key of the body that was put in the query. Were `?dryRun=true` ignored, the request would act for real. */
export function refuseInQuery(context: Context, bodyKeys: string[]): void {
  const letters = (key: string): string => key.replace(/[-_]/g, "").toLowerCase();
  for (const given of new URL(context.req.url).searchParams.keys()) {
    const key = bodyKeys.find((candidate) => letters(candidate) === letters(given));
    if (key === undefined) continue;
    throw new ReinsError("INVALID_INPUT", `"${given}" has no effect in the query.`, {
      hint: `Send "${key}" in the JSON body.`,
    });
  }
}
