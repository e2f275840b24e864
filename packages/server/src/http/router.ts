import type { IncomingMessage, ServerResponse } from "node:http";
import { type PrincipalInput, ReinsError, refuseErrors } from "@reins/core";
import { parseValue } from "@reins/formats";
import type { Host } from "@reins/host";
import type { z } from "zod";
import { readJson, sendJson } from "../guard.ts";
import type { Onward } from "./onward.ts";

export interface Exchange {
  host: Host;
  onward: Onward;
  /** The project folder's real path. */
  root: string;
  principal?: PrincipalInput;
  by?: string;
  /** Stands in for the token until this server stops. A browser stores it, since the token may outlive the server. */
  sessionKey: string;
  request: IncomingMessage;
  response: ServerResponse;
  query: Record<string, string>;
  /** Aborts when the client has gone. */
  signal: AbortSignal;
}

/** Gets the path's `:parameters` in order. What it returns is sent as JSON, unless it has answered by itself. */
export type Handler = (exchange: Exchange, ...parameters: string[]) => Promise<unknown>;

/** Keyed by method and path, such as `GET /api/runs/:id`. */
export type Routes = Record<string, Handler>;

export async function route(routes: Routes, path: string, exchange: Exchange): Promise<void> {
  const { request, response } = exchange;
  const allowed: string[] = [];
  for (const [key, handle] of Object.entries(routes)) {
    const [method = "", pattern = ""] = key.split(" ");
    const match = new RegExp(`^${pattern.replace(/:\w+/g, "([^/]+)")}$`).exec(path);
    if (!match) continue;
    allowed.push(method);
    if (method !== request.method) continue;
    const value = await handle(exchange, ...match.slice(1).map(decode));
    if (!response.headersSent) sendJson(response, response.statusCode, value);
    return;
  }
  if (allowed.length === 0) throw new ReinsError("NOT_FOUND", `There is nothing at ${path}.`);
  response.setHeader("Allow", allowed.join(", "));
  throw new ReinsError("METHOD_NOT_ALLOWED", `${path} takes ${allowed.join(" or ")}, not ${request.method}.`);
}

function decode(parameter: string): string {
  try {
    return decodeURIComponent(parameter);
  } catch {
    throw new ReinsError("INVALID_INPUT", `${parameter} is not properly percent-encoded.`);
  }
}

export function checked<Value>(schema: z.ZodType<Value>, given: unknown): Value {
  const { value, problems } = parseValue(schema, given);
  refuseErrors(problems);
  return value as Value;
}

export async function bodyOf<Value>({ request }: Exchange, schema: z.ZodType<Value>): Promise<Value> {
  return checked(schema, (await readJson(request)) ?? {});
}
