// What snapshots add to a command, and what a worktree costs, beside git alone in the same large repository.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { defaultPolicy } from "../packages/core/dist/index.js";
import { createHost } from "../packages/host/dist/index.js";

const filesPerFolder = 50;
const repeats = 9;
const policy = { ...defaultPolicy, runtime: { ...defaultPolicy.runtime, approval: "full-auto" } };
const trueStep = { id: "true", type: "tool", tool: "shell", input: { command: "true" } };
const readStep = { id: "read", type: "tool", tool: "read", input: { path: "0/0/0.ts" } };

const git = (...args) => execFileSync("git", ["-c", "gc.auto=0", ...args], { encoding: "utf8" });

/** Makes a clean, packed repository in `root`, and moves its `.git` folder to `pristine`. */
async function createRepository(size, root, pristine) {
  rmSync(root, { recursive: true, force: true });
  for (let number = 0; number < size; number++) {
    const group = Math.floor(number / filesPerFolder);
    const folder = join(root, String(group % 20), String(group));
    if (number % filesPerFolder === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${number}.ts`), `export const value = ${number};\n`.repeat(20));
  }
  process.chdir(root);
  // Git reads again every file that is as new as its index.
  await sleep(1100);
  git("init", "-q");
  // With this threshold, git writes one pack instead of a file for each object.
  git("-c", "core.bigFileThreshold=1", "add", "-A");
  git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Begin");
  renameSync(".git", pristine);
}

/**
 * Makes the repository the current folder. Writing its files takes longer than all that is measured, so the runs of one
 * benchmark share them, in the folder above their own. Each run gets a new copy of `.git`, and loses what the last added.
 */
async function enterRepository({ size, file }) {
  const root = join(dirname(file), "..", `repository-${size}`);
  const pristine = `${root}.git`;
  if (!existsSync(pristine)) await createRepository(size, root, pristine);
  process.chdir(root);
  rmSync(".git", { recursive: true, force: true });
  cpSync(pristine, ".git", { recursive: true, preserveTimestamps: true });
  git("clean", "-fdxq");
  if (git("status", "--porcelain")) throw new Error("An earlier run changed the repository's files.");
  process.env.XDG_STATE_HOME = join(dirname(file), "state");
}

async function timeOf(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time, after one call that is not counted. */
async function usualTimeOf(work) {
  await work();
  execFileSync("sync");
  const times = [];
  for (let repeat = 0; repeat < repeats; repeat++) times.push(await timeOf(work));
  return times.sort((a, b) => a - b)[repeats >> 1];
}

function openHost({ file }, snapshots) {
  return createHost({ store: `sqlite:${file}`, policy, snapshots });
}

async function runStep(host, step, options) {
  const run = await host.run({ schemaVersion: "1.0", steps: [step] }, options);
  const result = await run.result();
  if (result.status !== "completed") throw new Error(JSON.stringify(result));
  return run;
}

function countSources(folder) {
  return `${readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".ts")).length} files`;
}

export async function status(job) {
  await enterRepository(job);
  return { ms: await usualTimeOf(() => git("status")), output: countSources(".") };
}

export async function commandAlone(job) {
  await enterRepository(job);
  const host = await openHost(job, false);
  return { ms: await usualTimeOf(() => runStep(host, trueStep)), output: countSources(".") };
}

export async function command(job) {
  await enterRepository(job);
  const host = await openHost(job, true);
  const ms = await usualTimeOf(() => runStep(host, trueStep));

  // A command goes on when its snapshot fails, which would look fast.
  const run = await runStep(host, { ...trueStep, input: { command: "echo recorded > new.txt" } });
  const events = await Array.fromAsync(run.events());
  const isRecorded = events.some(({ type }) => type === "workspace.changed");
  return { ms, output: isRecorded ? countSources(".") : "no snapshot" };
}

export async function worktreeAdd(job) {
  await enterRepository(job);
  const copy = join(dirname(job.file), "copy");
  execFileSync("sync");
  return { ms: await timeOf(() => git("worktree", "add", "-q", copy)), output: countSources(copy) };
}

async function timeWorktree(host) {
  execFileSync("sync");
  const ms = await timeOf(() => runStep(host, readStep, { worktree: true }));
  return { ms, output: countSources(process.env.XDG_STATE_HOME) };
}

/** An earlier run has taken a snapshot of the repository. */
export async function worktree(job) {
  await enterRepository(job);
  const host = await openHost(job, true);
  await runStep(host, trueStep);
  return timeWorktree(host);
}

/** The store is empty, so the time includes storing every file. */
export async function firstWorktree(job) {
  await enterRepository(job);
  return timeWorktree(await openHost(job, true));
}
