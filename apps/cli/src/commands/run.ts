import { existsSync } from "node:fs";
import { withAttachments } from "../attachments.ts";
import { startRun } from "../attempt/start.ts";
import { badInput } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { variablesFromFlags } from "../variables.ts";

export default async function run(invocation: Invocation): Promise<number> {
  const { args, flags } = invocation;
  const [target = "", question] = args;

  // With a question the target is an Expert. Without one it is a manifest.
  if (question !== undefined) {
    if (flags.var || flags.vars) {
      const hint = 'For a manifest, give each variable its own --var, and quote spaces: --var topic="ocean tides".';
      throw badInput(`An Expert takes no variables, and "${question}" was read as its question.`, hint);
    }
    const message = await withAttachments(question, flags.attach);
    return startRun(invocation, (host, options) =>
      host.runExpert(target, message, { ...options, continue: flags.continue, sourceFiles: flags.attach }),
    );
  }

  const expertHint = `To run an Expert, add a question: reins run ${target} "question".`;
  if (flags.continue || flags.attach) {
    const hint = existsSync(target) ? "Leave it out to run a manifest. For an Expert, add a question." : expertHint;
    throw badInput(`--${flags.continue ? "continue" : "attach"} is for an Expert's conversation.`, hint);
  }
  if (!target.includes(".") && !existsSync(target)) throw badInput(`There is no file "${target}".`, expertHint);

  const variables = await variablesFromFlags(flags);
  return startRun(invocation, (host, options) => host.run(target, { ...options, ...variables }));
}
