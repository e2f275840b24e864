import { pathToFileURL } from "node:url";
import type { Metric } from "./figures.ts";
import { firstReleaseHost } from "./first-release.ts";
import { branches, firstPrompt, kilobyte, readPage, slowPrompt } from "./work.js";

/** One way to do a workload: a task that a module exports, and the peer that it needs installed. */
export interface Subject {
  /** `--profile` profiles those whose names begin with "reins". */
  name: string;
  module: string;
  task: string;
  needs?: string;
  env?: Record<string, string>;
  /** A task to run before `task`. It must get killed, and `task` then gets the store that it left. */
  after?: string;
}

export interface Workload {
  name: string;
  size: number;
  subjects: Subject[];
  expected: string;
  /** The figures to print, if not just the time. */
  shown?: Metric[];
  /** Its figures do not depend on speed, so it is run once. */
  isUntimed?: boolean;
  /** It has no target, so it is run only if `--workloads` names it. */
  onlyIfNamed?: boolean;
  /** Whether the time is the whole process's, imports and all. */
  wholeProcess?: boolean;
  /** Whether each run gets an empty Postgres database. */
  onPostgres?: boolean;
}

export const libraries = ["ai", "langgraph", "clearideas", "mastra"];
export const durablePeers = ["langgraph", "langgraph-delta", "clearideas", "mastra", "dbos"];
export const firstRelease = "first-release";

function reins(task: string): Subject {
  return { name: "reins", module: "./reins/subject.js", task };
}

function bothReleases(task: string): Subject[] {
  const env = { BENCH_HOST: pathToFileURL(firstReleaseHost).href };
  return [reins(task), { ...reins(task), name: firstRelease, needs: firstRelease, env }];
}

function bareCommits(task: string): Subject {
  return { name: "commits", module: "./commits.js", task };
}

function inLibraries(task: string): Subject[] {
  const fileOf = (name: string): string => (name === "mastra" && task === "toolLoop" ? "agent" : "subject");
  return libraries.map((name) => ({ name, module: `./peers/${name}/${fileOf(name)}.js`, task, needs: name }));
}

const delta = {
  name: "langgraph-delta",
  module: "./peers/langgraph/subject.js",
  task: "deltaChain",
  needs: "langgraph",
};

function chain(size: number, subjects: Subject[], name = `chain-${size}`): Workload {
  let expected = firstPrompt;
  for (let step = 0; step < size; step++) expected = kilobyte(expected);
  return { name, size, subjects, expected };
}

function onPostgres(task: string): Subject[] {
  return [
    { name: "reins", module: "./reins/postgres.js", task },
    { name: "dbos", module: "./peers/dbos/subject.js", task, needs: "dbos" },
  ];
}

function itemLoop(size: number): Workload {
  const expected = `${size} ${kilobyte(`item ${size - 1}`)}`;
  return { name: `items-${size}`, size, subjects: bothReleases("itemLoop"), expected };
}

function followUps(size: number): Workload {
  const subjects = [{ name: "reins", module: "./follow-ups.js", task: "converse" }];
  return { name: `follow-ups-${size}`, size, subjects, expected: `${2 * size + 1} messages`, shown: ["ms", "stored"] };
}

/** `tasks` has each subject's task, by the subject's name. */
function inRepository(name: string, tasks: Record<string, string>): Workload {
  const size = 50_000;
  const subjects = Object.entries(tasks).map(([subject, task]) => ({ name: subject, module: "./repository.js", task }));
  return { name, size, subjects, expected: `${size} files` };
}

function waiting(name: string, task: string, size: number, expected: string): Workload {
  return { name: `${name}-${size}`, size, subjects: [{ name: "reins", module: "./waits.js", task }], expected };
}

function approvals(size: number): Workload {
  return { ...waiting("approvals", "approvalsInTurn", size, `${size} approved`), shown: ["ms", "stored"] };
}

const branchOutputs = branches.map((latencies) =>
  latencies.reduce((text: string, ms: number) => kilobyte(slowPrompt(ms, text)), firstPrompt),
);
const harness = { module: "./harness.js", needs: "claude-code" };

/** It has no target. It shows how much of the peak is garbage that V8 had room to keep. */
const inSmallHeap = {
  ...reins("many"),
  name: "reins-small-heap",
  env: { NODE_OPTIONS: "--max-old-space-size=160 --max-semi-space-size=16" },
};

const crowdFigures: Metric[] = ["ms", "blocked", "peak"];
const requestFigures: Metric[] = ["firstRequest", "brokenPrefixes"];

export const workloads: Workload[] = [
  { ...chain(100, [reins("chain"), ...inLibraries("chain"), delta]), onlyIfNamed: true },
  {
    ...chain(1000, [...bothReleases("chain"), bareCommits("chain"), ...inLibraries("chain"), delta]),
    shown: ["ms", "commits", "written", "stored", "peak"],
  },
  {
    name: "tool-loop-500",
    size: 500,
    subjects: [...bothReleases("toolLoop"), bareCommits("toolLoop"), ...inLibraries("toolLoop")],
    expected: "500 pages",
    shown: ["ms", "commits", "stored"],
  },
  {
    name: "graph",
    size: 1,
    subjects: [reins("graph"), ...inLibraries("graph")],
    expected: kilobyte(slowPrompt(50, ...branchOutputs)),
  },
  { ...chain(1, [...bothReleases("chain"), ...inLibraries("chain")], "cold-start"), wholeProcess: true },
  {
    name: "many-1000",
    size: 1000,
    subjects: [
      reins("many"),
      inSmallHeap,
      { name: "model", module: "./model.js", task: "many" },
      ...inLibraries("many"),
    ],
    expected: "1000 runs",
    shown: crowdFigures,
  },
  { ...chain(1000, onPostgres("chain"), "chain-1000-postgres"), onPostgres: true },
  {
    name: "many-1000-postgres",
    size: 1000,
    subjects: onPostgres("many"),
    expected: "1000 runs",
    shown: crowdFigures,
    onPostgres: true,
  },
  { ...chain(10_000, bothReleases("longChain")), shown: ["ms", "growth", "peak"] },
  chain(
    10_000,
    bothReleases("resume").map((subject) => ({ ...subject, after: "crash" })),
    "resume-10000",
  ),
  itemLoop(1000),
  { ...itemLoop(10_000), shown: ["ms", "growth", "peak"] },
  followUps(20),
  followUps(200),
  {
    name: "code-reads-2000",
    size: 2000,
    expected: readPage({ page: 2000 }),
    subjects: [...bothReleases("reads"), { name: "sqlite", module: "./sqlite.js", task: "reads" }],
  },
  {
    name: "harness",
    size: 10,
    expected: "10 pages",
    subjects: [
      { ...harness, name: "reins", task: "governed" },
      { ...harness, name: "claude-code", task: "alone" },
    ],
  },
  inRepository("command", { reins: "command", "no-snapshots": "commandAlone", git: "status" }),
  inRepository("worktree", { reins: "worktree", "reins-empty-store": "firstWorktree", git: "worktreeAdd" }),
  ...[1000, 100_000].map((size) => waiting("sleepers", "sleepers", size, `10 woken, ${size - 10} asleep`)),
  ...[50, 500].map(approvals),
  {
    name: "proxy",
    size: 21,
    expected: "21 commands",
    subjects: [
      { name: "reins", module: "./proxy.js", task: "listed" },
      { name: "reins-with-secret", module: "./proxy.js", task: "withSecret" },
      { name: "network-on", module: "./proxy.js", task: "open" },
    ],
  },
  {
    name: "tools-500",
    size: 500,
    expected: "Archived.",
    shown: requestFigures,
    isUntimed: true,
    subjects: [
      { name: "reins", module: "./tools.js", task: "searched" },
      { name: "all-listed", module: "./tools.js", task: "listed" },
      { name: "with-20", module: "./tools.js", task: "twenty" },
    ],
  },
  {
    name: "tokens",
    size: 30,
    expected: "Fixed.",
    shown: requestFigures,
    isUntimed: true,
    subjects: [
      { name: "reins", module: "./tokens.js", task: "coder" },
      { name: "reins-on-claude-code", module: "./tokens.js", task: "coderOnClaudeCode", needs: "claude-code" },
      { name: "claude-code", module: "./tokens.js", task: "claudeCode", needs: "claude-code" },
    ],
  },
];

/** The durable peers that do a workload. */
export function peersIn(workload: string): string[] {
  const subjects = workloads.find(({ name }) => name === workload)?.subjects ?? [];
  return subjects.map(({ name }) => name).filter((name) => durablePeers.includes(name));
}
