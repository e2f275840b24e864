import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExecResult } from "@reins/core";
import { confinedCases, confinedWorkspaceCases } from "./sandbox-suite-confinement.ts";
import {
  emptyScratch,
  type SandboxCases,
  type SandboxFixture,
  type SandboxSubject,
  withFixture,
} from "./sandbox-suite-setup.ts";

const processCases: SandboxCases = {
  async "it reports no error where it works"({ sandbox }) {
    assert.deepEqual(
      (await sandbox.check()).filter(({ severity }) => severity === "error"),
      [],
    );
  },

  async "the exit code and both streams come back apart"({ sh }) {
    const { exitCode, stdout, stderr, stopped } = await sh("echo out é; echo err >&2; exit 7");
    assert.deepEqual([exitCode, stdout, stderr, stopped], [7, "out é\n", "err\n", undefined]);
  },

  async "a missing program is a result, with exit code 127"({ sh }) {
    assert.equal((await sh("", { argv: ["no-such-program"] })).exitCode, 127);
  },

  async "arguments and variables stay text"({ sh }) {
    const text = `a "b" 'c' $(echo d) \`e\` \\ *\n-f=é`;
    const argv = ["sh", "-c", 'printf "%s|" "$@" "$TEXT"', "sh", text, ""];
    assert.equal((await sh("", { argv, env: { TEXT: text } })).stdout, `${text}||${text}|`);
  },

  async "the host's variables are not inherited"({ sh }) {
    process.env.REINS_SUITE_KEY = "the-host-only";
    try {
      const { stdout } = await sh("env");
      assert.match(stdout, /^PATH=/m);
      assert.doesNotMatch(stdout, /the-host-only/);
    } finally {
      delete process.env.REINS_SUITE_KEY;
    }
  },

  async "standard input is closed"({ sh }) {
    assert.equal((await sh("cat; echo ended")).stdout, "ended\n");
  },

  async "long output is cut, and the command still runs to its end"({ sh }) {
    const result = await sh("seq 100000; seq 100000 >&2; exit 3", { maxOutputBytes: 1000 });
    assert.deepEqual([result.exitCode, result.truncated], [3, true]);
    for (const text of [result.stdout, result.stderr]) assert.ok(text.startsWith("1\n2\n") && text.length < 1100);
  },

  async "a timeout gives the output so far, though descendants hold the pipes"({ sh }) {
    const result = await sh("echo begun; sleep 600 | cat & sleep 600", { timeoutMs: 3000 });
    assert.deepEqual([result.stopped, result.stdout], ["timeout", "begun\n"]);
    assert.notEqual(result.exitCode, 0);
  },

  async "an abort ends the call, before or after its start"({ sh }) {
    const early = await sh("echo ran", { signal: AbortSignal.abort() });
    assert.deepEqual([early.stopped, early.stdout], ["aborted", ""]);
    for (const ms of [1, 30, 500]) {
      assert.equal((await sh("sleep 600", { signal: AbortSignal.timeout(ms) })).stopped, "aborted");
    }
  },

  async "commands that run at once keep their own results"({ sh }) {
    const codes = [1, 2, 3, 4];
    const results = await Promise.all(codes.map((code) => sh(`sleep 0.${5 - code}; echo ${code}; exit ${code}`)));
    assert.deepEqual(
      results.map(({ exitCode, stdout }) => [exitCode, stdout]),
      codes.map((code) => [code, `${code}\n`]),
    );
  },

  async "a scratch folder holds the given files, and only regular output files come back"({ sh }) {
    const files = [{ name: "in/a b.bin", content: Uint8Array.of(0, 255, 10) }];
    const script = "mkdir output/deep; cp in/* output/deep/copy; : >output/empty; ln -s empty output/link; : >other";
    const result = await sh(script, { scratch: { ...emptyScratch, files } });
    assert.deepEqual(Object.fromEntries(result.files?.map(({ name, content }) => [name, [...content]]) ?? []), {
      "deep/copy": [0, 255, 10],
      empty: [],
    });
    assert.equal((await sh("ls . output", { scratch: emptyScratch })).stdout.match(/other|empty|in/), null);
  },

  async "too many or too large output files are refused, not dropped"({ sh }) {
    for (const script of ["for n in $(seq 11); do : >output/$n; done", "seq 10000 >output/big"]) {
      await assert.rejects(sh(script, { scratch: emptyScratch }), { code: "OUTPUT_LIMIT" });
    }
  },

  async "a file name that leaves the scratch folder is refused"({ sh }) {
    const files = [{ name: "../out", content: new Uint8Array() }];
    await assert.rejects(sh(":", { scratch: { ...emptyScratch, files } }), { code: "INVALID_INPUT" });
  },
};

const heartbeat = "(while :; do echo >>beats; sleep 0.05; done) & until [ -s beats ]; do sleep 0.05; done";

async function assertHeartbeatStopped({ read }: SandboxFixture): Promise<void> {
  const before = read("beats");
  await sleep(400);
  assert.equal(read("beats"), before, "A descendant is still running.");
}

const workspaceCases: SandboxCases = {
  async "a command starts in the workspace, and its writes stay"({ sh, write, read }) {
    write({ "src/a": "one\n" });
    await sh("mkdir made && cat src/a src/a >made/b");
    assert.equal(read("made/b"), "one\none\n");
  },

  async "a background job ends with the command"(fixture) {
    const { exitCode, stopped } = await fixture.sh(heartbeat);
    assert.deepEqual([exitCode, stopped], [0, undefined]);
    await assertHeartbeatStopped(fixture);
  },

  async "an abort ends the whole tree"(fixture) {
    const controller = new AbortController();
    let ended = false;
    const running: Promise<ExecResult> = fixture.sh(`${heartbeat}; wait`, { signal: controller.signal }).finally(() => {
      ended = true;
    });
    while (!ended && !existsSync(fixture.at("beats"))) await sleep(20);
    controller.abort();
    assert.equal((await running).stopped, "aborted");
    await assertHeartbeatStopped(fixture);
  },
};

const memoryCases: SandboxCases = {
  async "a command that outgrows its memory is stopped, and a modest one is not"({ sh }) {
    const limits = { memoryBytes: 64 * 1024 ** 2, scratch: emptyScratch };
    assert.equal((await sh("echo fits", limits)).stdout, "fits\n");
    const grow = "x=0123456789abcdef; for n in $(seq 24); do x=$x$x; done; sleep 30";
    assert.equal((await sh(grow, limits)).stopped, "memory");
  },
};

const wrapCases: SandboxCases = {
  async "a wrapped program has its standard streams, and the same confinement"({ sandbox, confinement, write }) {
    write({ ".env": "secret\n", open: "open\n" });
    const wrapped = await sandbox.wrap?.(["sh", "-c", "cat - open .env 2>/dev/null; :"], {
      ...confinement,
      protectedPaths: [".env"],
    });
    assert.ok(wrapped, "The subject declares `wraps`, but the sandbox has no `wrap`.");
    try {
      const [program = "", ...args] = wrapped.argv;
      const options = { cwd: confinement.workspace, input: "hello\n", encoding: "utf8" } as const;
      assert.equal(execFileSync(program, args, options), "hello\nopen\n");
    } finally {
      await wrapped.dispose();
    }
  },
};

/** What every `Sandbox` must do, as cases for any test runner. They need only `sh` and what BusyBox has. */
export function sandboxSuite(subject: SandboxSubject): { name: string; run(): Promise<void> }[] {
  const cases = {
    ...processCases,
    ...(subject.workspace && workspaceCases),
    ...(subject.confines && confinedCases),
    ...(subject.confines && subject.workspace && confinedWorkspaceCases),
    ...(subject.limitsMemory && memoryCases),
    ...(subject.wraps && wrapCases),
  };
  return Object.entries(cases).map(([name, check]) => ({ name, run: () => withFixture(subject, check) }));
}
