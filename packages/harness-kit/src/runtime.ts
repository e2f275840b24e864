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
import { proxyPasswords } from "@reins/http-kit";
import { z } from "zod";
import { inspect } from "./check.ts";
import { sanitize } from "./errors.ts";
import type { Account, Harness, Session } from "./harness.ts";
import { installHint, withHints } from "./hints.ts";
import { keyFallback } from "./key-fallback.ts";
import { chooseModel } from "./model.ts";
import { nonAnswerLimit } from "./non-answers.ts";
import { type HarnessProcess, startProcess } from "./process.ts";
import { harnessEnvironment } from "./program.ts";
import { withRelay } from "./relay.ts";
import { openScratch } from "./scratch.ts";

/** A runtime that starts a command-line harness afresh for each task, in a private home. */
export function harnessRuntime(harness: Harness, options: RuntimeOptions): ContinuedRuntime {
  const withKeyFallback = keyFallback(harness);
  const limitNonAnswers = nonAnswerLimit();
  return {
    durability: "continued",
    async check() {
      const { version, account, problems } = await inspect(harness, options);
      return { version, payer: account?.payer, problems };
    },
    compilePolicy: harness.compilePolicy,
    modelOf: (task) => chooseModel(harness, task, options, () => {}),
    async run(task, context) {
      const { program, account } = await requireUsable(harness, options);
      const outcome = withKeyFallback(account, context, (payer, watched) =>
        start({ harness, options, program, account: payer }, task, watched),
      );
      return limitNonAnswers(task, outcome);
    },
  };
}

async function requireUsable(
  harness: Harness,
  options: RuntimeOptions,
): Promise<{ program: string; account: Account }> {
  const { program, account, problems } = await inspect(harness, options);
  const obstacle = problems.find((problem) => problem.severity === "error");
  if (!obstacle && program && account) return { program, account };
  throw new ReinsError("RUNTIME_UNAVAILABLE", obstacle?.message ?? `${harness.title} cannot run.`, {
    hint: obstacle?.hint,
  });
}

interface Setup {
  harness: Harness;
  options: RuntimeOptions;
  program: string;
  account: Account;
}

async function start(
  { harness, options, program, account }: Setup,
  task: Task,
  context: ContinueContext,
): Promise<TaskResult> {
  const { title } = harness;
  const scratch = await openScratch();
  // These are siblings, so that no credential is under the harness's working folder.
  const home = join(scratch.path, "home");
  const cwd = join(scratch.path, "empty");
  const TMPDIR = join(scratch.path, "tmp");
  const children: HarnessProcess[] = [];

  /** The absolute path of a file under the private home, whose folder is made. */
  async function prepareFile(path: string): Promise<string> {
    const file = join(home, path);
    await mkdir(dirname(file), { recursive: true });
    return file;
  }

  try {
    await Promise.all([mkdir(home), mkdir(cwd), mkdir(TMPDIR)]);
    for (const [path, target] of Object.entries(account.links ?? {})) await symlink(target, await prepareFile(path));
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
          const file = await prepareFile(path);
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
    // A `SyntaxError` is from `JSON.parse`, on what the harness printed or logged.
    if (error instanceof z.ZodError || error instanceof SyntaxError) {
      throw new ReinsError("HARNESS_FAILED", `${title} sent a message in a form that Reins does not know.`, {
        hint: `Run ${installHint(harness, options)}.`,
      });
    }
    if (!ReinsError.is(error) || context.signal.aborted) throw error;

    const configured = Object.entries(options.env ?? {}).filter(([name]) => mayHoldSecret(name));
    const secrets = [account.env, options.provider?.headers, Object.fromEntries(configured)];
    throw sanitize(withHints(harness, options, error), [
      ...secrets.flatMap((values) => Object.values(values ?? {})),
      ...proxyPasswords(),
      ...proxyPasswords(options.env),
    ]);
  } finally {
    await Promise.all(children.map((child) => child.stop()));
    await scratch.close();
  }
}

/** A proxy's address can hold a password. NO_PROXY holds only names of hosts, which an error must be able to show. */
function mayHoldSecret(variable: string): boolean {
  return /KEY|TOKEN|SECRET|PASS|PROXY/i.test(variable) && !/^NO_PROXY$/i.test(variable);
}
