export { createHandler } from "./handler/create-handler.ts";
export { toNodeHandler } from "./handler/node.ts";
export type * from "./handler/types.ts";
export { type Page, type ServeOptions, type Server, serve } from "./serve.ts";
