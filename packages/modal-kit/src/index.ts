export { withDeadlines } from "./deadlines.ts";
export { modalClient } from "./sdk.ts";
