import { type Store, type StoredRun, storeErrors } from "@reins/core";

const reads: PropertyKey[] = ["read", "blob", "inbox"];

/**
 * The store, for a stream that reads one run bit by bit. While a slow reader pauses, the run may be pruned and its id
 * taken by another tenant, so each read is checked afterwards.
 */
export function ownReads(store: Store, { id, tenant }: StoredRun): Store {
  async function checked(reading: unknown): Promise<unknown> {
    const value = await reading;
    const run = await store.get(id);
    if (!run || run.tenant !== tenant) throw storeErrors.runNotFound(id);
    return value;
  }
  return new Proxy(store, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== "function") return member;
      return reads.includes(name) ? (...args: unknown[]) => checked(member.apply(target, args)) : member.bind(target);
    },
  });
}
