import { ReinsError } from "./error.ts";

/** The rejections of the store contract, worded alike for every store. `store` is a file, a folder or a server. */
export const storeErrors = {
  runExists: (runId: string): ReinsError =>
    new ReinsError("RUN_EXISTS", `Run ${JSON.stringify(runId)} already exists.`, {
      hint: "Resume that run, or choose another id.",
    }),
  runNotFound: (runId: string): ReinsError =>
    new ReinsError("RUN_NOT_FOUND", `There is no run ${JSON.stringify(runId)} in this store.`, {
      hint: "List the store's runs with `reins runs`.",
    }),
  runBusy: (runId: string): ReinsError =>
    new ReinsError("RUN_BUSY", `Run ${JSON.stringify(runId)} is held by a live worker.`, {
      hint: "Wait for it to finish, or cancel it.",
    }),
  leaseLost: (runId: string): ReinsError =>
    new ReinsError("LEASE_LOST", `This worker no longer holds run ${JSON.stringify(runId)}.`, {
      hint: "Another worker may have taken it over. Check with `reins show`.",
    }),
  notOneLine: (): ReinsError =>
    new ReinsError("INVALID_INPUT", "A journal record holds a line break.", {
      hint: "Write each record with JSON.stringify, without indentation.",
    }),
  unavailable: (store: string, reason: string, hint: string): ReinsError =>
    new ReinsError("STORE_UNAVAILABLE", `The store ${store} is unavailable: ${reason}.`, { hint, retry: {} }),
  damaged: (store: string, reason: string): ReinsError =>
    new ReinsError("STORE_DAMAGED", `The store ${store} cannot be used: ${reason}.`, {
      hint: "Reins does not repair or overwrite it. Restore it from a backup, or name another store.",
    }),
  tooNew: (store: string, format: number, known: number): ReinsError =>
    new ReinsError("STORE_TOO_NEW", `The store ${store} has format ${format}, and this Reins knows format ${known}.`, {
      hint: "Upgrade Reins, or name another store.",
    }),
};
