import { execFileSync } from "node:child_process";
import type { Script } from "@reins/testkit";
import { policy, setUp } from "../cli/fixtures.ts";
import { project } from "../support/cli.ts";

export const write = (path: string, content: string) => ({ calls: [{ name: "write", input: { path, content } }] });

/** A repository whose default model is a scripted server. Its user has a state folder of their own. */
export async function repositoryWith(script: Script, { files = {}, config = {}, approval = "manual" } = {}) {
  const tools = ["read", "write", "edit", "shell", "grep", "glob"];
  const made = await setUp({ ".gitignore": ".reins\n", ...files }, script, {
    policy: policy({ approval, tools }),
    ...config,
  });
  commitAll(made.cwd);
  const home = project();
  return { ...made, env: { XDG_STATE_HOME: `${home}/state`, HOME: home } };
}

export function commitAll(cwd: string): void {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd });
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Start");
}

/** A reply that waits until the test lets it go. */
export function heldReply() {
  const reached = Promise.withResolvers<void>();
  const released = Promise.withResolvers<void>();
  async function hold<Reply>(reply: Reply): Promise<Reply> {
    reached.resolve();
    await released.promise;
    return reply;
  }
  return { hold, reached: reached.promise, release: released.resolve };
}
