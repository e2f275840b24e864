export type * from "./client.ts";
export { withDeadlines } from "./deadlines.ts";
export { modalClient } from "./sdk.ts";
