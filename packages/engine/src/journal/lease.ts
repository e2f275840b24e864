import { randomUUID } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { type Claim, hasCode, type Lease, ReinsError, type Store, type StoredRun } from "@reins/core";
import { isKeptHere } from "./renewals.ts";

let machine: string | undefined;
let thisProcess: string | undefined;

/** Two processes with the same value can see each other's process ids. Containers share a boot, but not those. */
function thisMachine(): string {
  machine ??= [
    hostname(),
    orUndefined(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()),
    orUndefined(() => readlinkSync("/proc/self/ns/pid")),
  ].join(",");
  return machine;
}

function orUndefined<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Linux only. The start time tells a process from a later one with the same id. */
function processStat(pid: number): { state: string; started: string } | undefined {
  const stat = orUndefined(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields && { state: fields[0] ?? "", started: fields[19] ?? "" };
}

/** How each holder that this process makes begins. */
function ownPrefix(): string {
  thisProcess ??= `${thisMachine()}|${process.pid}|${processStat(process.pid)?.started ?? ""}|`;
  return thisProcess;
}

export function newClaim(ttlMs: number): Claim {
  return { holder: ownPrefix() + randomUUID(), ttlMs };
}

type Health = "alive" | "paused" | "dead";

/** A list of thousands of runs names few processes, so what is learnt of each is kept for a moment. */
const healthKeptMs = 2;
let lately = { at: 0, health: new Map<string, Health>() };

/** Nothing, unless the holder is another process of this machine. */
function healthOf(holder: string): Health | undefined {
  const [where, pid, started] = holder.split("|");
  if (where !== thisMachine() || holder.startsWith(ownPrefix())) return undefined;
  if (performance.now() - lately.at > healthKeptMs) lately = { at: performance.now(), health: new Map() };
  const key = `${pid}|${started}`;
  const health = lately.health.get(key) ?? lookAtProcess(Number(pid), started);
  lately.health.set(key, health);
  return health;
}

function lookAtProcess(pid: number, started: string | undefined): Health {
  const stat = processStat(pid);
  if (stat) {
    if (["Z", "X"].includes(stat.state) || stat.started !== started) return "dead";
    return ["T", "t"].includes(stat.state) ? "paused" : "alive";
  }
  try {
    process.kill(pid, 0);
    return "alive";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH" ? "dead" : "alive";
  }
}

export function isKnownDead(holder: string): boolean {
  return healthOf(holder) === "dead";
}

/** Whether the holder is another process of this machine that is neither dead nor paused. */
export function isBusyNeighbour(holder: string): boolean {
  return healthOf(holder) === "alive";
}

/** Whether a worker holds the run and, as far as can be told, is alive. */
export function isHeld({ lease }: StoredRun): boolean {
  return lease?.live === true && !isKnownDead(lease.holder);
}

export async function takeLease(store: Store, run: StoredRun, ttlMs: number): Promise<Lease> {
  if (isKeptHere(store, run)) throw runBusy(run.id);
  const dead = run.lease && isKnownDead(run.lease.holder) ? run.lease.fence : undefined;
  try {
    return await store.acquire(run.id, newClaim(ttlMs), dead);
  } catch (error) {
    if (!hasCode(error, "RUN_BUSY")) throw error;
    throw runBusy(run.id);
  }
}

export function runBusy(runId: string): ReinsError {
  return new ReinsError("RUN_BUSY", `Run ${runId} is already running in another worker.`, {
    hint: `Follow it with \`reins events ${runId} --follow\`, or stop it with \`reins cancel ${runId}\`.`,
  });
}

/** Releases a lease without recording anything. */
export async function releaseLease(store: Store, lease: Lease): Promise<void> {
  try {
    const run = await store.get(lease.runId);
    if (run) await store.append(lease, { position: run.length, records: [], release: true });
  } catch {
    // If the store cannot do even this, the lease expires.
  }
}
