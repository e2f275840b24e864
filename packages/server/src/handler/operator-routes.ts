// Every route of `serve` that the handler has no version of. It is refused, unless the application allows it.
import { devNull } from "node:os";
import { Hono } from "hono";
import type { AutoResumer } from "../http/auto-resumer.ts";
import type { ApiEnv, Caller } from "../http/context.ts";
import { routes } from "../http/routes.ts";
import { callerRoutes } from "./caller-routes.ts";
import type { HandlerPermission } from "./types.ts";
import { errorView } from "./views.ts";
import type { Visit } from "./visit.ts";

export interface OperatorRoute {
  /** Its method and path, which is also the permission for it alone. */
  name: string;
  method: string;
  path: string;
}

const sharedPermissions: Record<string, HandlerPermission> = {
  "POST /api/runs/:id/signals/:name": "signals",
  "GET /api/runs/:id/changes": "workspace",
  "GET /api/runs/:id/diff": "workspace",
  "GET /api/runs/:id/patch": "workspace",
  "POST /api/runs/:id/undo": "workspace",
  "POST /api/runs/:id/apply": "workspace",
  "GET /api/grants": "grants",
  "POST /api/grants/:id/revoke": "grants",
};

export const operatorRoutes: OperatorRoute[] = routes.routes
  .filter(({ method, path }) => !callerRoutes.some((own) => own.method === method && own.path === path))
  .map(({ method, path }) => ({ name: `${method} ${path}`, method, path }));

export function permissionFor({ name }: OperatorRoute): HandlerPermission {
  return sharedPermissions[name] ?? (name as HandlerPermission);
}

const operatorApi = new Hono<ApiEnv & { Bindings: { caller: Caller; path: string } }>({
  getPath: (_request, options) => options?.env?.path ?? "",
})
  .use((context, next) => {
    context.set("caller", context.env.caller);
    return next();
  })
  .route("/", routes)
  .onError((error) => {
    throw error;
  });

/** Runs the route as `serve` does, in the caller's tenant. A run in its path must be one that the caller can see. */
export async function useOperatorRoute(
  visit: Visit,
  route: OperatorRoute,
  request: Request,
  path: string,
): Promise<Response> {
  const { caller, host } = visit;
  if (!caller.allow?.includes(route.name as HandlerPermission)) visit.require(permissionFor(route));

  const segments = path.split("/");
  if (route.path.startsWith("/api/runs/:")) {
    const { id } = await visit.visible.find(decodeURIComponent(segments[3] ?? ""));
    segments[3] = encodeURIComponent(id);
  }
  const url = new URL(request.url);
  url.searchParams.delete("by");

  const resumer: AutoResumer = {
    ...visit.resumer,
    async resumeAfterAnswer(runId) {
      const failure = await visit.resumer.resumeAfterAnswer(runId);
      return failure && errorView(visit.viewer, failure, "run");
    },
  };
  const { principal } = caller;
  // No request may name a file, so the project folder is one that holds none.
  const operator: Caller = { host, resumer, root: devNull, principal, by: principal.id, sessionKey: "" };
  const { method, headers, body, signal } = request;
  const inner = new Request(url, { method, headers, body, signal, duplex: "half" });
  return operatorApi.fetch(inner, { caller: operator, path: segments.join("/") });
}
