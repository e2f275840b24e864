// The OpenAPI description, made from the schemas that the routes check requests with and build replies by.
import { z } from "zod";
import { callerRoutes } from "./caller-routes.ts";
import { type OperatorRoute, operatorRoutes, permissionFor } from "./operator-routes.ts";
import type { Reply, Route } from "./route.ts";
import { viewSchemas } from "./view-schemas.ts";

const uriOf = (name: string): string => `#/components/schemas/${name}`;

export function describeApi(basePath: string): object {
  const paths: Record<string, Record<string, object>> = {};
  function add({ method, path }: Pick<OperatorRoute, "method" | "path">, operation: object): void {
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] = { ...paths[template], [method.toLowerCase()]: operation };
  }
  for (const route of callerRoutes) add(route, callerOperation(route));
  for (const route of operatorRoutes) add(route, operatorOperation(route));

  return {
    openapi: "3.1.0",
    info: { title: "Reins", version: "1", description: "The application decides how a caller is authenticated." },
    servers: [{ url: basePath || "/" }],
    paths,
    components: { schemas: componentSchemas() },
  };
}

function componentSchemas(): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(viewSchemas)) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { uri: uriOf });
  return Object.fromEntries(Object.entries(schemas).map(([name, { $schema, $id, ...schema }]) => [name, schema]));
}

function inputSchemaOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema, ...converted } = z.toJSONSchema(schema, { io: "input" });
  return converted;
}

function pathParameters(path: string): object[] {
  return [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
}

function callerOperation({ name, path, summary, query, body, replies }: Route): object {
  const queryKeys = Object.entries((query && inputSchemaOf(query).properties) ?? {});
  const responses = Object.entries(replies).map(([status, reply]) => [status, responseOf(reply)]);
  return {
    operationId: name,
    summary,
    parameters: [...pathParameters(path), ...queryKeys.map(([key, schema]) => ({ name: key, in: "query", schema }))],
    requestBody: body && { content: { "application/json": { schema: inputSchemaOf(body) } } },
    responses: { ...Object.fromEntries(responses), default: responseOf("Failure") },
  };
}

function operatorOperation(route: OperatorRoute): object {
  return {
    summary: `The operator's, unless the application allows "${permissionFor(route)}". It is then as in \`reins serve\`.`,
    tags: ["operator"],
    parameters: pathParameters(route.path),
    responses: { "2XX": { description: "As in `reins serve`." }, default: responseOf("Failure") },
  };
}

function responseOf(reply: Reply): object {
  const stream = { "text/event-stream": { schema: { type: "string" } } };
  switch (reply) {
    case "nothing":
      return { description: "There is nothing." };
    case "bytes":
      return { description: "The file, as an attachment.", content: { "application/octet-stream": {} } };
    case "event stream":
      return { description: "Each message's data is an `Event`. The last is `end` or `failure`.", content: stream };
    case "chat stream":
      return { description: "The AI SDK's UI message stream.", content: stream };
    default:
      return { description: reply, content: { "application/json": { schema: { $ref: uriOf(reply) } } } };
  }
}
