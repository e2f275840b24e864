import { ReinsError } from "@reins/core";
import type { Agent, Host, Run } from "@reins/host";
import { type Context, Hono } from "hono";
import { createLiveReplies } from "../chat/live-replies.ts";
import { apiHeaders, guardRoutes } from "../http/api.ts";
import { createAutoResumer } from "../http/auto-resumer.ts";
import { parseBody, parseQuery } from "../http/input.ts";
import { addDefaultHeaders, baseHeaders, errorResponse, jsonResponse } from "../responses.ts";
import { callerRoutes } from "./caller-routes.ts";
import { refuseCrossSite } from "./cross-site.ts";
import { CallerError, errorForCaller, readingInput } from "./errors.ts";
import { describeApi } from "./openapi.ts";
import { operatorRoutes, useOperatorRoute } from "./operator-routes.ts";
import { parseCaller } from "./parse-caller.ts";
import type { Route, RouteInput } from "./route.ts";
import { settingsOf } from "./settings.ts";
import { atOnce, perMinute } from "./throttle.ts";
import type { Handler, HandlerOptions } from "./types.ts";
import { beginVisit, identityOf, type Shared, type Visit } from "./visit.ts";

const descriptionRoute = { method: "GET", path: "/api/openapi.json" };

/** The HTTP API for an application's own users, as a function from `Request` to `Response`. */
export function createHandler(host: Host, options: HandlerOptions): Handler {
  const settings = settingsOf(options);
  const { basePath, limits } = settings;
  for (const { expert } of settings.agents.values()) {
    // So that a run which an earlier process began finds the agent's tools.
    if (typeof expert === "object" && "actions" in expert) host.addAgent(expert as Agent);
  }
  const countRequest = perMinute(limits.requestsPerMinute, "requests");
  const countStart = perMinute(limits.startsPerMinute, "messages and starts");
  const closing = new AbortController();

  function report(error: unknown): void {
    // A logger that fails must not take the request, or the process, with it.
    (async () => settings.onError(error))().catch(() => {});
  }

  function reportFailure(run: Run): void {
    run.result().then(
      (result) => {
        if (result.status !== "failed") return;
        const { code, message, hint } = result.error;
        report(new ReinsError(code, `Run ${run.id} failed: ${message}`, { hint }));
      },
      // An attempt that could not record its ending is taken up by whoever reads the run next.
      () => {},
    );
  }

  const liveReplies = createLiveReplies();
  function onResumed(run: Run): void {
    liveReplies.watch(run);
    reportFailure(run);
  }

  const shared: Shared = {
    rootHost: host,
    settings,
    resumer: createAutoResumer(host, report, onResumed),
    liveReplies,
    closed: closing.signal,
    takeStream: atOnce(limits.openStreams, "open streams"),
    report,
    reportFailure,
  };

  async function admit(request: Request, context: unknown): Promise<Visit> {
    closing.signal.throwIfAborted();
    refuseCrossSite(request, settings.trustedOrigins);
    const given = await settings.authenticate(request, context);
    if (!given) throw new CallerError("UNAUTHORIZED", "You are not signed in.");
    const caller = parseCaller(given);
    countRequest(identityOf(caller.principal));
    return beginVisit(shared, caller);
  }

  async function useRoute(route: Route, visit: Visit, context: Context): Promise<Response> {
    if (route.startsWork) countStart(visit.identity);
    const maxBytes = route.takesFiles ? limits.messageBytes : limits.bodyBytes;
    const body = await readingInput(() => route.body && parseBody(context, route.body, maxBytes));
    // A route with no keys of its own leaves the query to the application and its framework.
    const query = await readingInput(() => route.query && parseQuery(context, route.query));
    const params = context.req.param() as RouteInput<unknown, unknown>["params"];
    return route.handle(visit, { params, query, body, context });
  }

  const app = new Hono<{ Bindings: { visit: Visit } }>({ getPath: (request) => pathWithin(basePath, request) });
  guardRoutes(app, [descriptionRoute, ...callerRoutes, ...operatorRoutes]);
  let description: object | undefined;
  app.get(descriptionRoute.path, () => {
    description ??= describeApi(basePath);
    return jsonResponse(description);
  });
  for (const route of callerRoutes) {
    app.on(route.method, route.path, (context) => useRoute(route, context.env.visit, context));
  }
  for (const route of operatorRoutes) {
    app.on(route.method, route.path, ({ env, req }) => useOperatorRoute(env.visit, route, req.raw, req.path));
  }
  app.notFound(() => errorResponse(new CallerError("NOT_FOUND", "There is nothing at this path.")));
  app.onError((error, { env }) => errorResponse(env.visit.errorOf(error)));

  async function handle(request: Request, context?: unknown): Promise<Response> {
    const response = await admit(request, context)
      .then((visit) => app.fetch(request, { visit }))
      .catch((error) => errorResponse(errorForCaller(error, report)));
    addDefaultHeaders(response, { ...baseHeaders, ...apiHeaders });
    return response;
  }

  async function close(): Promise<void> {
    closing.abort(new CallerError("STORE_UNAVAILABLE", "The server is stopping. Try again."));
    await shared.resumer.close();
  }

  return Object.assign(handle, { close });
}

/** A framework may take the base path off, or the start of it. The rest stays encoded, so a route has one spelling. */
function pathWithin(basePath: string, request: Request): string {
  const { pathname } = new URL(request.url);
  for (let left = basePath; left !== ""; left = left.replace(/^\/[^/]+/, "")) {
    if (pathname.startsWith(`${left}/api/`)) return pathname.slice(left.length);
  }
  return pathname;
}
