import { branches, firstPrompt, kilobyte, readPage, slowPrompt } from "./work.js";

/** One way to do a workload: a task that a module exports, and the folder under `peers/` that it needs. */
export interface Subject {
  name: string;
  module: string;
  task: string;
  needs?: string;
  /** A task to run before `task`. It must get killed, and `task` then gets the store that it left. */
  after?: string;
}

export interface Workload {
  name: string;
  size: number;
  subjects: Subject[];
  expected: string;
  /** Whether the time is the whole process's, imports and all. */
  wholeProcess?: boolean;
  /** Whether each run gets an empty Postgres database. */
  onPostgres?: boolean;
}

export const durablePeers = ["langgraph", "clearideas", "mastra"];
export const deltaPeer = "langgraph-delta";
export const libraries = ["ai", ...durablePeers];

function reins(task: string): Subject {
  return { name: "reins", module: "./reins/subject.js", task };
}

function allSubjects(task: string): Subject[] {
  const fileOf = (name: string): string => (name === "mastra" && task === "toolLoop" ? "agent" : "subject");
  return [
    reins(task),
    ...libraries.map((name) => ({ name, module: `./peers/${name}/${fileOf(name)}.js`, task, needs: name })),
  ];
}

const delta = { name: deltaPeer, module: "./peers/langgraph/subject.js", task: "deltaChain", needs: "langgraph" };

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
  return { name: `items-${size}`, size, subjects: [reins("itemLoop")], expected };
}

function followUps(size: number): Workload {
  const subjects = [{ name: "reins", module: "./follow-ups.js", task: "converse" }];
  return { name: `follow-ups-${size}`, size, subjects, expected: `${2 * size + 1} messages` };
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

const branchOutputs = branches.map((latencies) =>
  latencies.reduce((text: string, ms: number) => kilobyte(slowPrompt(ms, text)), firstPrompt),
);
const harness = { module: "./harness.js", needs: "claude-code" };

export const workloads: Workload[] = [
  chain(100, [...allSubjects("chain"), delta]),
  chain(1000, [...allSubjects("chain"), delta]),
  { name: "tool-loop-500", size: 500, subjects: allSubjects("toolLoop"), expected: "500 pages" },
  { name: "graph", size: 1, subjects: allSubjects("graph"), expected: kilobyte(slowPrompt(50, ...branchOutputs)) },
  { ...chain(1, allSubjects("chain"), "cold-start"), wholeProcess: true },
  {
    name: "many-1000",
    size: 1000,
    subjects: allSubjects("many").filter(({ name }) => ["reins", "ai", "langgraph"].includes(name)),
    expected: "1000 runs",
  },
  { ...chain(1000, onPostgres("chain"), "chain-1000-postgres"), onPostgres: true },
  { name: "many-1000-postgres", size: 1000, subjects: onPostgres("many"), expected: "1000 runs", onPostgres: true },
  chain(10_000, [reins("longChain")]),
  chain(10_000, [{ ...reins("resume"), after: "crash" }], "resume-10000"),
  itemLoop(1000),
  itemLoop(10_000),
  followUps(20),
  followUps(200),
  {
    name: "code-reads-2000",
    size: 2000,
    expected: readPage({ page: 2000 }),
    subjects: [reins("reads"), { name: "sqlite", module: "./sqlite.js", task: "reads" }],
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
  inRepository("worktree", { reins: "worktree", "empty-store": "firstWorktree", git: "worktreeAdd" }),
  ...[1000, 100_000].map((size) => waiting("sleepers", "sleepers", size, `10 woken, ${size - 10} asleep`)),
  ...[50, 500].map((size) => waiting("approvals", "approvalsInTurn", size, `${size} approved`)),
  {
    name: "proxy",
    size: 21,
    expected: "21 commands",
    subjects: [
      { name: "reins", module: "./proxy.js", task: "listed" },
      { name: "with-secret", module: "./proxy.js", task: "withSecret" },
      { name: "network-on", module: "./proxy.js", task: "open" },
    ],
  },
  {
    name: "tools-500",
    size: 500,
    expected: "Archived.",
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
    subjects: [
      { name: "reins", module: "./tokens.js", task: "coder" },
      { name: "reins-on-claude-code", module: "./tokens.js", task: "coderOnClaudeCode", needs: "claude-code" },
      { name: "claude-code", module: "./tokens.js", task: "claudeCode", needs: "claude-code" },
    ],
  },
];
