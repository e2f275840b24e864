import type { Approval, Artifact, Budget, JsonObject, Wait } from "@reins/core";
import { joinLabels, type LabelledFile, type Labels } from "../labels/sets.ts";
import type { FileBody } from "./file-records.ts";
import { parentKey } from "./record.ts";
import { noSpending, type Spending, tallySpending } from "./spending.ts";
import type { Entry } from "./tree.ts";

/** Totals over a whole run. Stored and live records pass through the same `tally`, so a restart changes none. */
export interface Ledger extends Spending {
  length: number;
  seq: number;
  attempts: number;
  /** The time spent working, up to the latest record. */
  workedMs: number;
  lastTime: number;
  budget: Budget;
  /** By the key of the step or call that asked. */
  pending: Map<string, Approval>;
  /** The timers and waits for signals that have not ended, by the key of the step or request that waits. */
  waits: Map<string, Wait>;
  /** The numbers of the signals that the run has taken, by name. */
  signalsTaken: Map<string, Set<number>>;
  /** The keys of `pending` and `waits` at or under each key, so that a step's end need not look through them all. */
  pendingUnder: Map<string, Set<string>>;
  artifacts: Artifact[];
  /** The key at which each of them was recorded. */
  artifactKeys: string[];
  /** By the artifact's id. */
  artifactLabels: Map<string, Labels>;
  /** By `fileKey`. */
  labelledFiles: Map<string, LabelledFile>;
  /** The Action calls that have begun, by key, and when each began. */
  actions: { keys: Set<string>; times: number[]; blastRadius: number };
  /** The records about the run's files. Those read from the store may still need their blobs. */
  files: Entry<FileBody>[];
  planned: { changes: JsonObject[]; approvals: JsonObject[] };
  /** The key at which each of a person's messages was last read, by its number. */
  messagesRead: Map<number, string>;
  /** The position of the latest `run.failed`. A failure before it was reported, so resuming tries again. */
  lastFailure: number;
}

export function emptyLedger(): Ledger {
  return {
    ...noSpending(),
    length: 0,
    seq: 0,
    attempts: 0,
    workedMs: 0,
    lastTime: 0,
    budget: {},
    pending: new Map(),
    waits: new Map(),
    signalsTaken: new Map(),
    pendingUnder: new Map(),
    artifacts: [],
    artifactKeys: [],
    artifactLabels: new Map(),
    labelledFiles: new Map(),
    actions: { keys: new Set(), times: [], blastRadius: 0 },
    files: [],
    planned: { changes: [], approvals: [] },
    messagesRead: new Map(),
    lastFailure: 0,
  };
}

/** Adds one record, and says whether the pending approvals or waits changed. */
export function tally(ledger: Ledger, entry: Entry): boolean {
  const { key, role, seq, time, body, position } = entry;
  ledger.length = position + 1;
  ledger.seq = seq ?? ledger.seq;
  if (!followsWaiting(ledger, entry)) ledger.workedMs += Math.max(0, time - ledger.lastTime);
  ledger.lastTime = time;
  tallySpending(ledger, entry);

  switch (body.type) {
    case "run.started":
    case "run.resumed":
      ledger.attempts = body.attempt;
      break;
    case "run.failed":
      ledger.lastFailure = position;
      break;
    case "message.received":
      ledger.messagesRead.set(body.index, key);
      break;
    case "budget":
      ledger.budget = { ...ledger.budget, ...body.budget };
      break;
    case "planned":
      ledger.planned[body.list].push(body.item);
      break;
    case "files":
      ledger.files.push(entry as Entry<FileBody>);
      break;
    case "artifact.created":
      ledger.artifacts.push(body.artifact);
      ledger.artifactKeys.push(key);
      if (body.labels) addArtifactLabels(ledger, body.artifact.id, body.labels);
      break;
    case "labels":
      if (body.file) addFileLabels(ledger, { ...body.file, labels: body.labels });
      break;
    case "tool.started":
      if (body.blastRadius === undefined || ledger.actions.keys.has(key)) break;
      ledger.actions.keys.add(key);
      ledger.actions.times.push(time);
      ledger.actions.blastRadius += body.blastRadius;
      break;
    case "approval.requested":
      ledger.pending.set(parentKey(key), body.approval);
      indexPending(ledger, parentKey(key));
      return true;
    case "wait.started":
      ledger.waits.set(parentKey(key), body.wait);
      indexPending(ledger, parentKey(key));
      return true;
    case "wait.ended":
      if (body.wait.signal && body.received) takeSignal(ledger, body.wait.signal, body.received.number);
      return removePending(ledger, parentKey(key));
    case "approval.resolved":
      return removePending(ledger, parentKey(key));
    case "tool.completed":
    case "step.completed":
    case "step.failed":
      return role === "result" && withdraw(ledger, body.type === "step.failed" && !body.handled ? parentKey(key) : key);
    case "step.retrying":
      return withdraw(ledger, parentKey(key));
  }
  return false;
}

export function fileKey(worktree: string, path: string): string {
  return JSON.stringify([worktree, path]);
}

function addFileLabels({ labelledFiles }: Ledger, file: LabelledFile): void {
  const key = fileKey(file.worktree, file.path);
  labelledFiles.set(key, { ...file, labels: joinLabels(labelledFiles.get(key)?.labels, file.labels) });
}

function addArtifactLabels({ artifactLabels }: Ledger, id: string, labels: Labels): void {
  artifactLabels.set(id, joinLabels(artifactLabels.get(id), labels));
}

export function takeSignal({ signalsTaken }: Ledger, name: string, number: number): void {
  signalsTaken.set(name, (signalsTaken.get(name) ?? new Set<number>()).add(number));
}

/** Whether the time before a record was spent queued, suspended, or waiting for a person or a timer. */
function followsWaiting(ledger: Ledger, { body, position }: Entry): boolean {
  if (body.type === "run.suspended") return ledger.waits.size > 0;
  if (body.type === "run.started" || body.type === "run.resumed") return true;
  return body.type === "approval.resolved" || body.type === "wait.ended" || position === 0;
}

function indexPending({ pendingUnder }: Ledger, owner: string): void {
  for (let key = owner; key !== ""; key = parentKey(key)) {
    pendingUnder.set(key, (pendingUnder.get(key) ?? new Set<string>()).add(owner));
  }
}

function removePending({ pending, waits, pendingUnder }: Ledger, owner: string): boolean {
  for (let key = owner; key !== ""; key = parentKey(key)) {
    const owners = pendingUnder.get(key);
    if (owners?.delete(owner) && owners.size === 0) pendingUnder.delete(key);
  }
  return pending.delete(owner) || waits.delete(owner);
}

/** Drops the pending approvals and waits under a key that has ended, and says whether there were any. */
function withdraw(ledger: Ledger, key: string): boolean {
  const owners = ledger.pendingUnder.get(key);
  for (const owner of owners ?? []) removePending(ledger, owner);
  return owners !== undefined;
}
