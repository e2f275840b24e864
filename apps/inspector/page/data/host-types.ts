// What "@reins/host" means to the page's type checker. See tsconfig.json.
export type * from "../../../../packages/host/src/api/changes.ts";
export type * from "../../../../packages/host/src/api/compared.ts";
export type * from "../../../../packages/host/src/api/conversation.ts";
export type * from "../../../../packages/host/src/api/quotas.ts";
export type * from "../../../../packages/host/src/api/summary.ts";
export type * from "../../../../packages/host/src/api/triggers.ts";
