import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { defaultPolicy } from "@reins/core";
import { afterAll, onTestFinished } from "vitest";
import { command, project, reins, repository } from "../../support/cli.ts";
import { hasNamespaces, openNamespace } from "./namespace.ts";
import { type Overrides, type Play, startStandIn } from "./stand-in.ts";

export const sdkFolder = realpathSync(join(repository, "packages/runtimes/cursor/node_modules/@cursor/sdk"));

/** One for each test file. The SDK is never run outside it. */
export const namespace = hasNamespaces ? await openNamespace() : undefined;
afterAll(() => namespace?.close());

/** As the hint says: in the user's project. The built command has no SDK of its own. */
export function installSdk(folder: string): void {
  mkdirSync(join(folder, "node_modules/@cursor"), { recursive: true });
  symlinkSync(sdkFolder, join(folder, "node_modules/@cursor/sdk"));
}

interface Options {
  step?: object;
  config?: object;
  files?: Parameters<typeof project>[0];
  env?: Record<string, string | undefined>;
  overrides?: Overrides;
}

/** A project with one prompt step, and a stand-in for Cursor's service. */
export async function cursorProject(play: Play, options: Options = {}) {
  const service = await startStandIn(namespace, play, options.overrides);
  onTestFinished(service.close);
  const step = { id: "task", type: "prompt", prompt: "Do the task.", tools: ["read"], ...options.step };
  const cwd = project({
    "agent.yaml": { schemaVersion: "1.0", name: "agent", steps: [step] },
    "reins.config.yaml": { policy: defaultPolicy, limits: { modelRetries: 1 }, ...options.config },
    "notes.txt": "the-notes",
    ...options.files,
  });
  installSdk(cwd);
  const home = project();
  // The package manager's launcher puts every package of this workspace on `NODE_PATH`.
  const env = { HOME: home, NODE_PATH: undefined, ...service.env, ...options.env };
  const cli = (...args: string[]) => reins(args, { cwd, env, command: namespace.inside(command) });
  const run = () => cli("run", "agent.yaml", "--runtime", "cursor", "--run-id", "case", "--json");
  return { service, cwd, home, env, cli, run };
}

/** Ends a turn with this text, and with usage. */
export function answer(turn: Parameters<Play>[0], text = "Done."): void {
  turn.say(text);
  turn.replied({ input: 100, output: 10 });
  turn.finish();
}
