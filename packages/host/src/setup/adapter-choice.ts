import type { JsonObject } from "@reins/core";

/** A setting such as `sandbox` is a name, or an object with that name as its `type` and the adapter's own options. */
export function adapterChoice<Name extends string>(
  setting: Name | { type: Name } | undefined,
  byDefault: NoInfer<Name>,
): { type: Name; options: JsonObject } {
  if (typeof setting !== "object") return { type: setting ?? byDefault, options: {} };
  const { type, ...options } = setting;
  return { type, options };
}
