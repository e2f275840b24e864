export type { Listener } from "./guard.ts";
