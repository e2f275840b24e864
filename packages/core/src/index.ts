export { parseOptions } from "./adapter-options.ts";
export type * from "./contracts/clock.ts";
export type * from "./contracts/compute.ts";
export type * from "./contracts/conditions.ts";
export type * from "./contracts/isolate.ts";
export type * from "./contracts/modal-client.ts";
export type * from "./contracts/model.ts";
export type * from "./contracts/replay.ts";
export type * from "./contracts/runtime.ts";
export type * from "./contracts/sandbox.ts";
export type * from "./contracts/store.ts";
export type * from "./contracts/telemetry.ts";
export type * from "./contracts/tool.ts";
export { dueTimeOf } from "./due-time.ts";
export * from "./error.ts";
export * from "./names.ts";
export { retryAfterMs } from "./retry-after.ts";
export * from "./schemas/action.ts";
export * from "./schemas/authority.ts";
export { durationSchema, maxWaitMs, waitSchema } from "./schemas/duration.ts";
export * from "./schemas/events.ts";
export * from "./schemas/expert.ts";
export { type Grant, type GrantScope, grantSchema } from "./schemas/grant.ts";
export * from "./schemas/host-config.ts";
export * from "./schemas/json.ts";
export { describeTrail, type Label, type LabelTrail, labelSchema } from "./schemas/labels.ts";
export * from "./schemas/manifest.ts";
export * from "./schemas/message.ts";
export * from "./schemas/permission.ts";
export * from "./schemas/policy.ts";
export { type Quota, type QuotaInput, quotaSchema } from "./schemas/quota.ts";
export * from "./schemas/runtime-name.ts";
export type {
  ApprovalStep,
  CodeStep,
  ModelChoice,
  PromptStep,
  ScriptStep,
  ToolStep,
  WaitStep,
  WebhookStep,
} from "./schemas/steps.ts";
export type { NotifyConfig, TriggerConfig } from "./schemas/triggers.ts";
export { typeOfValue, type Variable, type VariableType } from "./schemas/variables.ts";
export { describeIssues, isStandardSchema, jsonSchemaOf, requireJsonSchema } from "./standard-schema.ts";
export { storeErrors } from "./store-errors.ts";
export { withinTime } from "./time-limit.ts";
export { unsetVariable } from "./unset-variable.ts";
