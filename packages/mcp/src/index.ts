export { type Connection, connect } from "./connect.ts";
export { login, logout } from "./login/index.ts";
export { qualifiedName } from "./qualified-name.ts";
export type { ConnectionSetup, LoginStore } from "./setup.ts";
