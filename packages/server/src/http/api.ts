import { ReinsError } from "@reins/core";
import { Hono, type MiddlewareHandler } from "hono";
import { addDefaultHeaders, browserHeaders, errorResponse } from "../responses.ts";
import type { ApiEnv, Caller } from "./context.ts";
import { routes } from "./routes.ts";

const apiHeaders = {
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
  for (const [path, routesAtPath] of Map.groupBy(routes.routes, (route) => route.path)) {
    const methods = routesAtPath.map((route) => route.method);
    app.use(path, allowMethods(methods), requireValidEncoding);
  }
  app.route("/", routes);
  app.notFound(({ req }) => errorResponse(new ReinsError("NOT_FOUND", `There is nothing at ${req.path}.`)));
  app.onError(errorResponse);

  return async (request) => {
    const response = await app.fetch(request);
    addDefaultHeaders(response, apiHeaders);
    return response;
  };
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
const requireValidEncoding: MiddlewareHandler = ({ req }, next) => {
  for (const segment of req.path.split("/")) {
    try {
      decodeURIComponent(segment);
    } catch {
      throw new ReinsError("INVALID_INPUT", `${segment} is not properly percent-encoded.`);
    }
  }
  return next();
};
