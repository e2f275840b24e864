import type { Problem } from "@reins/core";
import { problemOf } from "../problem.ts";
import { variablesIn } from "../setup/environment.ts";
import type { Settings } from "../setup/settings.ts";
import { urlOf } from "./send.ts";

/** A process that lacks a URL's variable can still work on runs: it leaves the sending to one that has it. */
export function checkNotifySettings({ config, locate }: Settings): Problem[] {
  const problems: Problem[] = [];
  for (const [index, target] of (config.notify ?? []).entries()) {
    if (target.inspectorUrl !== undefined && !isPlainAddress(target.inspectorUrl)) {
      problems.push({
        severity: "error",
        path: ["notify", index, "inspectorUrl"],
        message: "This must be an HTTP or HTTPS address with no token, query or user name.",
        hint: "Write it like http://127.0.0.1:8080. Everyone who reads a notification sees it.",
      });
    }
    try {
      if (variablesIn(target.url).length === 0) urlOf(target);
    } catch (error) {
      problems.push(problemOf(error, "error", ["notify", index, "url"]));
    }
  }
  return problems.map(locate);
}

/** Whether each URL can be made in this process's environment. */
export function checkNotifyUrls({ config, locate }: Settings, severity: Problem["severity"]): Problem[] {
  return (config.notify ?? []).flatMap((target, index) => {
    try {
      urlOf(target);
      return [];
    } catch (error) {
      return [locate(problemOf(error, severity, ["notify", index, "url"]))];
    }
  });
}

function isPlainAddress(text: string): boolean {
  return /^https?:\/\/[^\s#?@|<>]+$/.test(text) && URL.canParse(text);
}
