import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  type ContinueContext,
  type ContinuedRuntime,
  ReinsError,
  type RuntimeOptions,
  type Task,
  type TaskResult,
} from "@reins/core";
import { z } from "zod";
import { inspect } from "./check.ts";
import { sanitize } from "./errors.ts";
import type { Harness, Session } from "./harness.ts";
import { chooseModel } from "./model.ts";
import { type HarnessProcess, startProcess } from "./process.ts";
import { harnessEnvironment } from "./program.ts";
import { withRelay } from "./relay.ts";
import { openScratch } from "./scratch.ts";

/** A runtime that starts a command-line harness afresh for each task, in a private home. */
export function harnessRuntime(harness: Harness, options: RuntimeOptions): ContinuedRuntime {
  return {
    durability: "continued",
    async check() {
      const { version, account, problems } = await inspect(harness, options);
      return { version, payer: account?.payer, problems };
    },
    compilePolicy: harness.compilePolicy,
    modelOf: (task) => chooseModel(harness, task, options, () => {}),
    run: (task, context) => run(harness, options, task, context),
  };
}

async function run(
  harness: Harness,
  options: RuntimeOptions,
  task: Task,
  context: ContinueContext,
): Promise<TaskResult> {
  const { title } = harness;
  const { program, account, problems } = await inspect(harness, options);
  const obstacle = problems.find((problem) => problem.severity === "error");
  if (obstacle || !program || !account) {
    throw new ReinsError("RUNTIME_UNAVAILABLE", obstacle?.message ?? `${title} cannot run.`, { hint: obstacle?.hint });
  }

  const scratch = await openScratch();
  // Side by side, so that no credential is under the harness's working folder.
  const [home, cwd, TMPDIR] = [join(scratch.path, "home"), join(scratch.path, "empty"), join(scratch.path, "tmp")];
  const children: HarnessProcess[] = [];
  async function place(path: string): Promise<string> {
    const file = join(home, path);
    await mkdir(dirname(file), { recursive: true });
    return file;
  }

  try {
    await Promise.all([mkdir(home), mkdir(cwd), mkdir(TMPDIR)]);
    for (const [path, target] of Object.entries(account.links ?? {})) await symlink(target, await place(path));
    return await withRelay(task, context, (relay) => {
      const session: Session = {
        ...relay,
        options,
        account,
        home,
        cwd,
        model: chooseModel(harness, task, options, relay.notice),
        async write(path, content) {
          relay.signal.throwIfAborted();
          const file = await place(path);
          await writeFile(file, content, { mode: 0o600 });
          return file;
        },
        start(args, own) {
          relay.signal.throwIfAborted();
          const env = harnessEnvironment(home, { TMPDIR }, options.env, account.env, own);
          const child = startProcess({ title, command: program, args, cwd, env }, scratch);
          children.push(child);
          return child;
        },
      };
      return harness.drive(session);
    });
  } catch (error) {
    if (error instanceof z.ZodError) {
      throw new ReinsError("HARNESS_FAILED", `${title} sent a message in a form that Reins does not know.`, {
        hint: `Run \`npm install --global ${harness.package}@${harness.testedVersion}\`.`,
      });
    }
    if (!ReinsError.is(error) || context.signal.aborted) throw error;
    const configured = Object.entries(options.env ?? {}).filter(([name]) => /KEY|TOKEN|SECRET|PASS|PROXY/i.test(name));
    const secrets = [account.env, options.provider?.headers, Object.fromEntries(configured)];
    throw sanitize(
      withProviderHint(harness, options, error),
      secrets.flatMap((values) => Object.values(values ?? {})),
    );
  } finally {
    await Promise.all(children.map((child) => child.stop()));
    await scratch.close();
  }
}

/** A server that speaks only chat completions answers a harness with the same 404 as for a model that it lacks. */
function withProviderHint({ name, title, api }: Harness, { provider }: RuntimeOptions, error: ReinsError): ReinsError {
  if (error.code !== "MODEL_NOT_FOUND" || !api || !provider?.baseUrl) return error;
  const hint = `${title} speaks only ${api}. If the provider does not serve that, use \`--runtime native\`. If it does, name one of its models in runtimes.${name}.model.`;
  return new ReinsError(error.code, error.message, { hint });
}
