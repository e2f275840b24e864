export { type Connection, connect } from "./connect.ts";
export { qualifiedName } from "./qualified-name.ts";
export type { ConnectionSetup } from "./setup.ts";
