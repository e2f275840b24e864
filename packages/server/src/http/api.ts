import { ReinsError } from "@reins/core";
import { type Env, Hono, type MiddlewareHandler } from "hono";
import { addDefaultHeaders, browserHeaders, errorResponse } from "../responses.ts";
import type { ApiEnv, Caller } from "./context.ts";
import { routes } from "./routes.ts";

export const apiHeaders = {
  ...browserHeaders,
  "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
};

/** The HTTP API as a Fetch handler. `authenticate` runs before any routing, and throws to refuse a request. */
export function createApiHandler(
  authenticate: (request: Request) => Caller | Promise<Caller>,
): (request: Request) => Promise<Response> {
  // Hono would decode the path before matching it. Left encoded, each route has only one spelling.
  const app = new Hono<ApiEnv>({ getPath: (request) => new URL(request.url).pathname });

  app.use(async (context, next) => {
    context.set("caller", await authenticate(context.req.raw));
    await next();
  });
  guardRoutes(app, routes.routes);
  app.route("/", routes);
  app.notFound(({ req }) => errorResponse(new ReinsError("NOT_FOUND", `There is nothing at ${req.path}.`)));
  app.onError(errorResponse);

  return async (request) => {
    const response = await app.fetch(request);
    addDefaultHeaders(response, apiHeaders);
    return response;
  };
}

/** Refuses, before any of these routes is run, a method that its path does not take and a path that cannot be decoded. */
export function guardRoutes<Environment extends Env>(
  app: Hono<Environment>,
  table: { method: string; path: string }[],
): void {
  for (const [path, routesAtPath] of Map.groupBy(table, (route) => route.path)) {
    const methods = routesAtPath.map((route) => route.method);
    app.use(path, allowMethods(methods), requireValidEncoding);
  }
}

/** Answers 405 to any other method. That includes HEAD, for which Hono would run the GET route and its long poll. */
function allowMethods(methods: string[]): MiddlewareHandler {
  return async ({ req }, next) => {
    if (methods.includes(req.method)) return next();
    const message = `${req.path} takes ${methods.join(" or ")}, not ${req.method}.`;
    const response = errorResponse(new ReinsError("METHOD_NOT_ALLOWED", message));
    response.headers.set("Allow", methods.join(", "));
    return response;
  };
}

/** Hono would pass a parameter that it cannot decode to the route as it is. */
const requireValidEncoding: MiddlewareHandler = async ({ req }, next) => {
  for (const segment of req.path.split("/")) {
    try {
      decodeURIComponent(segment);
    } catch {
      return errorResponse(new ReinsError("INVALID_INPUT", `${segment} is not properly percent-encoded.`));
    }
  }
  return next();
};
