import { readFileSync } from "node:fs";
import { ReinsError } from "@reins/core";

export const otherSandboxesHint = "set `sandbox: docker`, or `sandbox: none` to run commands unconfined.";

const restrictionSetting = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
/** What bwrap says when it gets no namespace, or one in which it has no capabilities. */
const namespaceRefusal = /RTM_NEWADDR|RTM_NEWLINK|[ug]id map|setgroups|(creat\w+|new) (new )?namespace/i;

/** Why bubblewrap did not start, with the steps that mend it. `program` is its real path. */
export function failedToStart(stderr: string, program: string, setting = restrictionSetting): ReinsError {
  const message = `bubblewrap could not start: ${stderr.trim() || "it gave no reason"}`;
  if (!namespaceRefusal.test(stderr) || !isOn(setting)) {
    const hint = `Allow it to create user namespaces (containers often do not), or ${otherSandboxesHint}`;
    return new ReinsError("SANDBOX_UNAVAILABLE", message, { hint });
  }
  const profile = `abi <abi/4.0>, profile bwrap "${program}" flags=(unconfined) { userns, }`;
  const write = `echo '${profile.replaceAll("'", "'\\''")}' | sudo tee /etc/apparmor.d/bwrap`;
  const load = "sudo apparmor_parser --replace /etc/apparmor.d/bwrap";
  // `doctor` prints a hint on one line, so only the backticks show where each command ends.
  const hint = [
    "AppArmor restricts user namespaces here, as on Ubuntu 24.04.",
    `To allow them for bubblewrap, run \`${write}\` and then \`${load}\`.`,
    `Without root, ${otherSandboxesHint}`,
  ].join(" ");
  return new ReinsError("SANDBOX_UNAVAILABLE", message, { hint });
}

function isOn(setting: string): boolean {
  try {
    return readFileSync(setting, "utf8").trim() === "1";
  } catch {
    // A kernel without this restriction has no such file.
    return false;
  }
}
