import type { Permission } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { noticeOnce } from "../context/notices.ts";
import { keys } from "../journal/keys.ts";

/**
 * The frame under the project's `deny` and `ask` rules: those that it has now, and those that the run first found.
 * So a rule that is added holds from the next attempt, and none can be lifted in mid-run.
 */
export async function underPermissions(frame: Frame): Promise<Frame> {
  const { root, services, definition } = frame.run;
  const current = await services.calls.permissions((message) => noticeOnce(frame, "warning", message));
  if (current.length > 0) root.child(keys.permissions).mark({ type: "value", value: current });
  const first = root.peek(keys.permissions) ? await root.child(keys.permissions).value(() => current) : [];

  const all: Permission[] = [...first, ...current, ...(definition.command?.permissions ?? [])];
  const distinct = new Map(all.map((permission) => [`${permission.decision} ${permission.written}`, permission]));
  return distinct.size > 0 ? { ...frame, permissions: [...distinct.values()] } : frame;
}
