/**
 * Runs synchronous `work`, and stops it after `ms` even inside a regular expression, where no timer or signal can.
 * Gives nothing if it was stopped. No `finally` in `work` runs then, so it must leave nothing half done.
 *
 * It uses nothing else from this module, so that it can be sent to a thread as text.
 */
export function withinTime<Value>(ms: number, work: () => Value): { value: Value } | undefined {
  const vm = process.getBuiltinModule("node:vm");
  // `work` is passed as a global, since a script sees nothing else. A new context would cost more than most work does.
  const slot = Symbol.for("reins.withinTime");
  Reflect.set(globalThis, slot, work);
  try {
    return {
      value: vm.runInThisContext('globalThis[Symbol.for("reins.withinTime")]()', { timeout: ms, displayErrors: false }),
    };
  } catch (error) {
    if (Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    Reflect.deleteProperty(globalThis, slot);
  }
}
