// A route that callers may use. The router and the OpenAPI description are both made from these.
import type { Context } from "hono";
import type { z } from "zod";
import type { ViewName } from "./view-schemas.ts";
import type { Visit } from "./visit.ts";

export type Reply = ViewName | "event stream" | "chat stream" | "bytes" | "nothing";

export interface RouteInput<Query, Body> {
  params: Record<"id" | "agent" | "seq" | "reference", string>;
  query: Query;
  body: Body;
  context: Context;
}

export interface Route<Query = unknown, Body = unknown> {
  /** Its `operationId`. */
  name: string;
  method: "GET" | "POST";
  path: string;
  summary: string;
  query?: z.ZodType<Query> & { shape: object };
  body?: z.ZodType<Body> & { shape: object };
  /** Its body may be as large as `limits.messageBytes`. */
  takesFiles?: boolean;
  /** It counts against `limits.startsPerMinute`. */
  startsWork?: boolean;
  /** By status. */
  replies: Record<number, Reply>;
  handle(visit: Visit, input: RouteInput<Query, Body>): Promise<Response>;
}

/** Infers the types of `handle`'s input from the schemas. */
export function route<Query, Body>(definition: Route<Query, Body>): Route {
  return definition;
}
