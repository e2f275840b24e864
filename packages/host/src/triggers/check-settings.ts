// The mistakes in `triggers` that show without reading another file. An error here keeps the host from opening.
import type { Problem } from "@reins/core";
import { problemOf } from "../problem.ts";
import type { Settings } from "../setup/settings.ts";
import { isTimeZone, parseSchedule } from "./schedule.ts";
import { type Trigger, triggersOf } from "./state.ts";

const triggerName = /^[A-Za-z0-9][\w-]{0,63}$/;

export function checkTriggerSettings({ config, locate }: Settings): Problem[] {
  return triggersOf(config).flatMap(checkTrigger).map(locate);
}

function checkTrigger(trigger: Trigger): Problem[] {
  const { name, cron, timezone, webhook, variables = {} } = trigger;
  const error = (field: string[], message: string, hint?: string): Problem[] => [
    { severity: "error", path: ["triggers", name, ...field], message, hint },
  ];

  if (!triggerName.test(name)) {
    return error([], "A trigger's name is up to 64 letters, digits, _ and -, from a letter or digit.");
  }
  if ((cron === undefined) === (webhook === undefined)) return error([], "Give exactly one of cron and webhook.");
  if (cron === undefined) {
    if ("event" in variables) return error(["variables"], "`event` is the delivery's body.", "Use another name.");
    const misplaced = (["timezone", "missed", "overlap"] as const).filter((field) => trigger[field] !== undefined);
    return misplaced.flatMap((field) => error([field], `Only a trigger with \`cron\` has \`${field}\`.`, "Remove it."));
  }

  if (timezone !== undefined && !isTimeZone(timezone)) {
    return error(["timezone"], `There is no time zone "${timezone}".`, "Give a name such as Europe/Berlin.");
  }
  try {
    if (parseSchedule(cron, timezone).after(Date.now()) !== undefined) return [];
    return error(["cron"], "This schedule never fires.", "Check its day and month.");
  } catch (thrown) {
    return [problemOf(thrown, "error", ["triggers", name, "cron"])];
  }
}
