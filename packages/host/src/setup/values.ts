import { ReinsError, type Store } from "@reins/core";

export type ValueStore = Store & Required<Pick<Store, "getValue" | "listValues" | "setValue" | "removeValue">>;

export function keepsValues(store: Store): store is ValueStore {
  return typeof store.setValue === "function";
}

/** `setting` names what needs them, for the error. */
export function requireValues(store: Store, setting: string): ValueStore {
  if (keepsValues(store)) return store;
  throw new ReinsError(
    "INVALID_INPUT",
    `\`${setting}\` needs a store that keeps named values, and this one does not.`,
    {
      hint: "Use a built-in store, or give yours getValue, listValues, setValue and removeValue.",
    },
  );
}
