export { type Action, type AgentPrincipal, type Approval, defineAction, ReinsError, type RunEvent } from "@reins/core";
export { defineManifest } from "@reins/formats";
export type * from "./api.ts";
export { createHost, openHost } from "./host.ts";
export { defineConfig, type HostOptions } from "./options.ts";
export type { CallReply, OpenRun, OpenRunOptions } from "./runs/open-api.ts";
export type * from "./runs/replay-api.ts";
export type { ToolTrace, TracedApproval, TracedCall } from "./runs/trace.ts";
export { findProject } from "./setup/project.ts";
