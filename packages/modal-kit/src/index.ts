export type * from "./client.ts";
export { modalClient } from "./sdk.ts";
