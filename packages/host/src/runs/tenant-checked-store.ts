import { type Store, type StoredRun, storeErrors } from "@reins/core";

const readMethods: PropertyKey[] = ["read", "blob", "inbox"];

/**
 * Wraps the store for a stream that reads one run piece by piece. While a slow reader pauses, the run may be pruned and
 * another tenant may reuse its id. So after each read, this checks that the run still belongs to the same tenant.
 */
export function tenantCheckedStore(store: Store, { id, tenant }: StoredRun): Store {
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
      if (!readMethods.includes(name)) return member.bind(target);
      return (...args: unknown[]) => checked(member.apply(target, args));
    },
  });
}
