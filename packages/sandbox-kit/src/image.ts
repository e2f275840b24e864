import { ReinsError } from "@reins/core";

/** These describe the host's machine. An image has its own. */
const ofThisMachine = ["PATH", "HOME", "SHELL", "TMPDIR"];

/** A request's variables, for a command that runs in an image. */
export function imageEnvironment(env: Record<string, string>): Record<string, string> {
  const entries = Object.entries(env).filter(([name]) => !ofThisMachine.includes(name));
  const [unfit] = entries.find(([name, value]) => !/^[A-Za-z_]\w*$/.test(name) || value.includes("\0")) ?? [];
  if (unfit === undefined) return Object.fromEntries(entries);
  throw new ReinsError("INVALID_INPUT", `The environment variable ${JSON.stringify(unfit)} cannot be passed on.`, {
    hint: "Use letters, digits and `_` in its name, and no NUL character in its value.",
  });
}
