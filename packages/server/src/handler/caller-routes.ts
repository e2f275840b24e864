import { chatRoutes } from "../chat/routes.ts";
import { approvalRoutes } from "./approval-routes.ts";
import { readRoutes } from "./read-routes.ts";
import type { Route } from "./route.ts";
import { workRoutes } from "./work-routes.ts";

/** All the routes that need no permission. */
export const callerRoutes: Route[] = [...workRoutes, ...readRoutes, ...approvalRoutes, ...chatRoutes];
