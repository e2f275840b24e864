import type { Artifact, EventOf, RunEvent } from "@reins/core";
import { addCall, noSpend, type Spend } from "./spend.ts";
import { graphKeyOf, type Item, newItem, type Status } from "./tree.ts";

type Ending = EventOf<"run.completed" | "run.failed" | "run.suspended" | "run.cancelled">;

const maxDraftLength = 20_000;
const denialCodes = ["DENIED", "DENY_REQUESTABLE", "APPROVAL_DENIED"];

/** All that the page knows of one run, folded from its events. */
export class RunRecord {
  readonly root = newItem(0, "run", "", "");
  readonly calls: Item[] = [];
  readonly artifacts: (Artifact & { path?: string })[] = [];
  readonly models = new Map<string, Spend>();
  /** The steps by `graphKeyOf` their path. A step inside a loop has one item for each pass. */
  readonly steps = new Map<string, Item[]>();
  /** The run's start and each resume. `start` is in working time, which leaves out the `pause` before each attempt. */
  readonly attempts: { start: number; pause: number }[] = [];
  readonly byAddress = new Map<string, Item>();
  /** The answers that the run has acted on, by the approval's id. */
  readonly answers = new Map<string, EventOf<"approval.resolved">>();
  stepCount = 0;
  seq = 0;
  /** Rises with every event, streamed text included. */
  version = 0;
  hasTask = false;
  /** The sequence number of the latest change to files, or 0. */
  lastChangeSeq = 0;
  name?: string;
  forkedFrom?: EventOf<"run.started">["forkedFrom"];
  startedAt?: string;
  ending?: Ending;
  /** Why the last attempt failed. It stays if the run is then cancelled, as by a follow-up. */
  failure?: EventOf<"run.failed">;
  /** The sequence number of the latest failure that the run was resumed from, or 0. */
  resumedFailureSeq = 0;
  /** The working time of the latest event. */
  clock = 0;
  /** The time of day at which working time would be 0, had the run never paused. */
  #origin = 0;
  #lastItemId = 0;
  readonly #byPath = new Map<string, Item>();
  readonly #addressUses = new Map<string, number>();
  /** The items whose latest span has not ended. */
  readonly #open = new Set<Item>();
  readonly #waiting = new Set<Item>();

  /** The working time that has passed, if the run is still at work. */
  elapsed(): number {
    return Math.max(this.clock, Date.now() - this.#origin);
  }

  /**
   * What the run has spent. If its process died, the model calls then in flight count as unreported: no event says so
   * until the run is resumed.
   */
  total(abandoned: boolean): Spend {
    const { spend } = this.root;
    const lost = abandoned ? [...this.#open].filter(({ kind }) => kind === "turn").length : 0;
    return { ...spend, unreportedCalls: spend.unreportedCalls + lost };
  }

  /** Marks the items whose approvals have been answered. An answer has no event until the run is resumed. */
  markAnswered(approvalIds: Set<string>): void {
    const innermostFirst = [...this.#waiting].sort((a, b) => b.depth - a.depth);
    for (const item of innermostFirst) {
      const request = item.notes.findLast((note) => note.type === "approval.requested");
      const hasAnswer = request !== undefined && approvalIds.has(request.approval.id);
      const childStatuses = item.children.map(({ status }) => status);
      const childrenAreAnswered = childStatuses.includes("answered") && !childStatuses.includes("waiting");
      if (hasAnswer || childrenAreAnswered) item.status = "answered";
    }
  }

  add(event: RunEvent): void {
    this.seq = event.seq ?? this.seq;
    this.version++;
    if (event.type === "run.started") {
      this.name = event.name;
      this.forkedFrom = event.forkedFrom;
    }
    if (event.type === "run.started" || event.type === "run.resumed") {
      this.#beginAttempt(event.time);
    } else if (this.attempts.length > 0) {
      this.clock = Math.max(this.clock, Date.parse(event.time) - this.#origin);
    }

    const path = event.path ?? "";
    switch (event.type) {
      case "run.completed":
      case "run.failed":
      case "run.suspended":
      case "run.cancelled":
        this.ending = event;
        if (event.type === "run.failed") this.failure = event;
        this.#stopAll(event.type === "run.suspended" ? "waiting" : "stopped");
        break;
      case "step.started":
      case "step.skipped":
        this.#addStep(event, path);
        break;
      case "step.completed":
      case "step.failed":
        this.#finish(this.#byPath.get(path) ?? this.#addStep(event, path), event);
        break;
      case "tool.completed":
        this.#finish(this.#byPath.get(path), event);
        break;
      case "iteration.completed": {
        const pass = this.#itemAt(path);
        this.#close(pass, event.skipped ? "skipped" : statusOfPass(pass));
        break;
      }
      case "task.started":
        this.#markRunning(this.#itemAt(path)).task = event;
        this.hasTask = true;
        break;
      case "model.started":
      case "model.retrying":
      case "model.completed":
      case "text.delta":
        this.#addToTurn(event, path);
        break;
      case "model.unreported":
        this.#addSpend(event, this.#itemAt(path));
        break;
      case "tool.proposed": {
        const call = this.#markRunning(this.#create("call", path, event.tool));
        call.proposal = event;
        this.calls.push(call);
        break;
      }
      case "authority.decided":
        this.#markRunning(this.#itemAt(path)).decision = event;
        break;
      case "tool.started":
        this.#markRunning(this.#itemAt(path));
        break;
      case "artifact.created":
        this.artifacts.push({ ...event.artifact, path: event.path });
        break;
      case "workspace.changed":
        this.lastChangeSeq = event.seq ?? this.lastChangeSeq;
        this.#addNote(event, this.#itemAt(path));
        break;
      case "run.started":
      case "run.resumed":
      case "checkpoint.saved":
        break;
      default:
        this.#addNote(event, this.#itemAt(path));
    }
  }

  #beginAttempt(at: string): void {
    this.#stopAll("waiting");
    const origin = Date.parse(at) - this.clock;
    this.attempts.push({ start: this.clock, pause: this.startedAt ? origin - this.#origin : 0 });
    this.startedAt ??= at;
    this.#origin = origin;
    if (this.ending?.type === "run.failed") this.resumedFailureSeq = this.ending.seq ?? 0;
    this.ending = undefined;
    this.failure = undefined;
  }

  #addStep(event: RunEvent, path: string): Item {
    const step = this.#markRunning(this.#create("step", path, event.stepId ?? path));
    if (event.type === "step.started") step.type = event.stepType;
    if (event.type === "step.skipped") this.#close(step, "skipped");
    const key = graphKeyOf(path);
    const sameStep = this.steps.get(key) ?? [];
    sameStep.push(step);
    this.steps.set(key, sameStep);
    this.stepCount++;
    return step;
  }

  #finish(item: Item | undefined, event: NonNullable<Item["outcome"]>): void {
    if (!item) return;
    item.outcome = event;
    this.#close(item, finalStatus(item, event));
  }

  #addToTurn(
    event: EventOf<"model.started" | "model.retrying" | "model.completed" | "text.delta">,
    path: string,
  ): void {
    const owner = this.#itemAt(path);
    let turn = owner.turn;
    if (!turn || turn.reply || (event.type === "model.started" && turn.status !== "running")) {
      turn = newItem(++this.#lastItemId, "turn", path, "model", owner);
      this.#assignAddress(turn, `${path}@model`);
      owner.turn = turn;
    }
    this.#markRunning(turn);
    if (event.type === "text.delta") {
      turn.draft = ((turn.draft ?? "") + event.text).slice(-maxDraftLength);
      return;
    }
    turn.label = event.model;
    turn.draft = undefined;
    if (event.type === "model.retrying") turn.notes.push(event);
    if (event.type !== "model.completed") return;
    turn.reply = event;
    this.#close(turn, "completed");
    this.#addSpend(event, turn);
  }

  #addSpend(event: EventOf<"model.completed" | "model.unreported">, spender: Item): void {
    const spend = this.models.get(event.model) ?? noSpend();
    this.models.set(event.model, spend);
    addCall(spend, event);
    for (let item: Item | undefined = spender; item; item = item.parent) addCall(item.spend, event);
  }

  #addNote(event: RunEvent, item: Item): void {
    item.notes.push(event);
    if (event.type === "approval.requested") this.#close(item, "waiting");
    if (event.type === "approval.resolved") {
      this.answers.set(event.approval.id, event);
      this.#markRunning(item);
    }
    if (event.type !== "step.retrying") return;
    this.#close(item, "failed");
    // The next try uses the same paths again.
    for (const child of item.children) {
      if (child.kind === "pass") this.#byPath.delete(child.path);
    }
    item.status = "running";
  }

  #create(kind: Item["kind"], path: string, label: string, parent = this.#itemAt(parentPath(path))): Item {
    const item = newItem(++this.#lastItemId, kind, path, label, parent);
    this.#byPath.set(path, item);
    this.#assignAddress(item, path);
    return item;
  }

  /** A later try uses the same paths again, so its items are numbered. No path holds an `@`. */
  #assignAddress(item: Item, base: string): void {
    const uses = (this.#addressUses.get(base) ?? 0) + 1;
    this.#addressUses.set(base, uses);
    item.address = uses === 1 ? base : `${base}@${uses}`;
    this.byAddress.set(item.address, item);
  }

  /** The item at this path, or its nearest ancestor. No event starts a pass, so a pass is created here. */
  #itemAt(path: string): Item {
    const known = path === "" ? this.root : this.#byPath.get(path);
    if (known) return known;
    const [, stepPath = "", index] = /^(.*)\[(\d+)\]$/s.exec(path) ?? [];
    // Any kind of step may have passes, not only a loop.
    const step = this.#byPath.get(stepPath);
    if (step?.kind !== "step") return this.#itemAt(parentPath(path));
    return this.#markRunning(this.#create("pass", path, `${step.label}[${index}]`, step));
  }

  /** Marks an item and its ancestors as running, and starts a span for each that had none open. */
  #markRunning(item: Item): Item {
    for (let current: Item | undefined = item; current?.parent; current = current.parent) {
      if (this.#open.has(current)) continue;
      this.#open.add(current);
      this.#waiting.delete(current);
      current.spans.push({ start: this.clock });
      current.status = "running";
      current.outcome = undefined;
    }
    return item;
  }

  #close(item: Item, status: Status): void {
    const span = item.spans.at(-1);
    if (span && this.#open.has(item)) {
      this.#open.delete(item);
      span.end = this.clock;
      span.failed = status === "failed";
    }

    item.status = status;
    if (status === "waiting") {
      this.#waiting.add(item);
      return;
    }
    this.#waiting.delete(item);
    for (const child of item.children) {
      if (child.status === "running" || child.status === "waiting") this.#close(child, "stopped");
    }
  }

  /** A model call that was cut off is made afresh, so it never waits. */
  #stopAll(status: "waiting" | "stopped"): void {
    for (const item of [...this.#open, ...this.#waiting]) this.#close(item, item.kind === "turn" ? "stopped" : status);
  }
}

function finalStatus(item: Item, event: NonNullable<Item["outcome"]>): Status {
  const code = event.type === "step.completed" ? undefined : event.error?.code;
  if (code !== undefined) return denialCodes.includes(code) ? "denied" : "failed";
  // With `onDeny: continue`, an approval step that was denied ends without an error.
  const answer = item.notes.findLast((note) => note.type === "approval.resolved");
  return answer?.approved === false ? "denied" : "completed";
}

/** A pass goes on after a denial or a handled failure, but must not look as if all went well. */
function statusOfPass({ children }: Item): Status {
  return children.find(({ status }) => status === "failed" || status === "denied")?.status ?? "completed";
}

function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
