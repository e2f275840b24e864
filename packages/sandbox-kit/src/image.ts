import { ReinsError } from "@reins/core";

/** These variables describe the host's machine. A container image has its own. */
const hostOnlyVariables = ["PATH", "HOME", "SHELL", "TMPDIR"];

/** The variables to give a command that runs in a container image. Throws if a shell could not export one of them. */
export function imageEnvironment(env: Record<string, string>): Record<string, string> {
  const entries = Object.entries(env).filter(([name]) => !hostOnlyVariables.includes(name));
  for (const [name, value] of entries) {
    if (/^[A-Za-z_]\w*$/.test(name) && !value.includes("\0")) continue;
    throw new ReinsError("INVALID_INPUT", `The environment variable ${JSON.stringify(name)} cannot be passed on.`, {
      hint: "Use letters, digits and `_` in its name, and no NUL character in its value.",
    });
  }
  return Object.fromEntries(entries);
}
