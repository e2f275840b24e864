// The benchmark's command line.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { firstRelease, libraries, workloads } from "./workloads.ts";

export interface Flags {
  workloads: string[];
  peers: string[];
  runs: number;
  capMs: number;
  profile?: string;
}

const workloadNames = [...workloads.map(({ name }) => name), "install"];
const optional = workloads.filter(({ onlyIfNamed }) => onlyIfNamed).map(({ name }) => name);
const peerNames = [...libraries, "dbos", "claude-code", firstRelease];
const defaults = { runs: "5", cap: "20" };
const usage = `npm run bench -- [options]
  --workloads a,b  ${workloadNames.join(", ")} (all but ${optional.join(", ")})
  --peers a,b      ${peerNames.join(", ")}, or none (all)
  --runs N         runs of each, of which the median counts (${defaults.runs})
  --cap SECONDS    a durable peer's run is stopped after this long, and its runs of a workload end once
                   together they have taken as long (${defaults.cap})
  --profile DIR    also runs Reins once more on each workload, and writes V8's CPU profiles of that under DIR`;

function refuse(message: string): never {
  console.error(`${message}\n\n${usage}`);
  process.exit(2);
}

function choose(given: string | undefined, known: string[]): string[] | undefined {
  if (given === undefined) return undefined;
  const chosen = given === "none" ? [] : given.split(",");
  const unknown = chosen.find((name) => !known.includes(name));
  return unknown === undefined ? chosen : refuse(`There is no "${unknown}".`);
}

function positive(given: string): number {
  return /^[1-9]\d*$/.test(given) ? Number(given) : refuse(`"${given}" is not a positive whole number.`);
}

function parse(): Partial<Record<"workloads" | "peers" | "runs" | "cap" | "profile", string>> & { help?: boolean } {
  const text = { type: "string" } as const;
  const options = {
    workloads: text,
    peers: text,
    runs: text,
    cap: text,
    profile: text,
    help: { type: "boolean" },
  } as const;
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return refuse((error as Error).message);
  }
}

/** Ends the process for `--help`, and for a mistake. */
export function readFlags(): Flags {
  const given = parse();
  if (given.help) {
    console.log(usage);
    process.exit();
  }
  if (given.profile === "") refuse("--profile needs a folder.");
  return {
    workloads: choose(given.workloads, workloadNames) ?? workloadNames.filter((name) => !optional.includes(name)),
    peers: choose(given.peers, peerNames) ?? peerNames,
    runs: positive(given.runs ?? defaults.runs),
    capMs: positive(given.cap ?? defaults.cap) * 1000,
    profile: given.profile && resolve(given.profile),
  };
}
