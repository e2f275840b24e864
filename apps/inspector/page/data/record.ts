import type { Artifact, EventOf, RunEvent } from "@reins/core";
import { addCall, noSpend, type Spend } from "./spend.ts";
import { type Item, newItem, placeOf, type Status } from "./tree.ts";

type Ending = EventOf<"run.completed" | "run.failed" | "run.suspended" | "run.cancelled">;

const longestDraft = 20_000;
const refusals = ["DENIED", "DENY_REQUESTABLE", "APPROVAL_DENIED"];

/** All that the page knows of one run, folded from its events. */
export class RunRecord {
  readonly root = newItem(0, "run", "", "");
  readonly calls: Item[] = [];
  readonly artifacts: (Artifact & { path?: string })[] = [];
  readonly models = new Map<string, Spend>();
  /** By their place in the graph. */
  readonly steps = new Map<string, Item[]>();
  /** `start` is in working time, which leaves out the `pause` before each attempt. */
  readonly attempts: { start: number; pause: number }[] = [];
  readonly byAddress = new Map<string, Item>();
  /** The answers that the run has taken up, by approval. */
  readonly answers = new Map<string, EventOf<"approval.resolved">>();
  stepCount = 0;
  seq = 0;
  name?: string;
  forkedFrom?: EventOf<"run.started">["forkedFrom"];
  startedAt?: string;
  ending?: Ending;
  /** Of the latest failure that the run was resumed from, or 0. */
  resumedFailureSeq = 0;
  /** The working time of the latest event. */
  clock = 0;
  #origin = 0;
  #count = 0;
  readonly #byPath = new Map<string, Item>();
  readonly #addressUses = new Map<string, number>();
  readonly #open = new Set<Item>();
  readonly #waiting = new Set<Item>();

  /** The working time that has passed, if the run is still at work. */
  elapsed(): number {
    return Math.max(this.clock, Date.now() - this.#origin);
  }

  /** The run's total. A call that was in flight when its process died is recorded as that only by the next attempt. */
  total(abandoned: boolean): Spend {
    const { spend } = this.root;
    const lost = abandoned ? [...this.#open].filter(({ kind }) => kind === "turn").length : 0;
    return { ...spend, unreportedCalls: spend.unreportedCalls + lost };
  }

  /** Marks what waits only for a resume. An answer has no event until the run takes it up. */
  markAnswered(approvalIds: Set<string>): void {
    const innermostFirst = [...this.#waiting].sort((a, b) => b.depth - a.depth);
    for (const item of innermostFirst) {
      const request = item.notes.findLast((note) => note.type === "approval.requested");
      const isAnswered = request !== undefined && approvalIds.has(request.approval.id);
      const inside = item.children.map(({ status }) => status);
      if (isAnswered || (inside.includes("answered") && !inside.includes("waiting"))) item.status = "answered";
    }
  }

  add(event: RunEvent): void {
    this.seq = event.seq ?? this.seq;
    const time = Date.parse(event.time);
    if (event.type === "run.started") [this.name, this.forkedFrom] = [event.name, event.forkedFrom];
    if (event.type === "run.started" || event.type === "run.resumed") this.#beginAttempt(event.time);
    else if (this.attempts.length > 0) this.clock = Math.max(this.clock, time - this.#origin);
    const path = event.path ?? "";
    switch (event.type) {
      case "run.completed":
      case "run.failed":
      case "run.suspended":
      case "run.cancelled":
        this.ending = event;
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
        const pass = this.#holder(path);
        this.#close(pass, event.skipped ? "skipped" : statusOfPass(pass));
        break;
      }
      case "task.started":
        this.#wake(this.#holder(path)).task = event;
        break;
      case "model.started":
      case "model.retrying":
      case "model.completed":
      case "text.delta":
        this.#addToTurn(event, path);
        break;
      case "model.unreported":
        this.#addSpend(event, this.#holder(path));
        break;
      case "tool.proposed":
        this.calls.push(Object.assign(this.#wake(this.#create("call", path, event.tool)), { proposal: event }));
        break;
      case "authority.decided":
        this.#wake(this.#holder(path)).decision = event;
        break;
      case "tool.started":
        this.#wake(this.#holder(path));
        break;
      case "artifact.created":
        this.artifacts.push({ ...event.artifact, path: event.path });
        break;
      case "run.started":
      case "run.resumed":
      case "checkpoint.saved":
        break;
      default:
        this.#addNote(event, this.#holder(path));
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
  }

  #addStep(event: RunEvent, path: string): Item {
    const step = this.#wake(this.#create("step", path, event.stepId ?? path));
    if (event.type === "step.started") step.type = event.stepType;
    if (event.type === "step.skipped") this.#close(step, "skipped");
    const place = placeOf(path);
    if (!this.steps.get(place)?.push(step)) this.steps.set(place, [step]);
    this.stepCount++;
    return step;
  }

  #finish(item: Item | undefined, event: NonNullable<Item["outcome"]>): void {
    if (!item) return;
    item.outcome = event;
    const code = event.type === "step.completed" ? undefined : event.error?.code;
    // With `onDeny: continue`, an approval step that was denied ends without an error.
    const answer = item.notes.findLast((note) => note.type === "approval.resolved");
    const refused = code === undefined ? answer?.approved === false : refusals.includes(code);
    this.#close(item, refused ? "denied" : code === undefined ? "completed" : "failed");
  }

  #addToTurn(
    event: EventOf<"model.started" | "model.retrying" | "model.completed" | "text.delta">,
    path: string,
  ): void {
    const owner = this.#holder(path);
    let turn = owner.turn;
    if (!turn || turn.reply || (event.type === "model.started" && turn.status !== "running")) {
      turn = newItem(++this.#count, "turn", path, "model", owner);
      this.#giveAddress(turn, `${path}@model`);
      owner.turn = turn;
    }
    this.#wake(turn);
    if (event.type === "text.delta") {
      turn.draft = ((turn.draft ?? "") + event.text).slice(-longestDraft);
      return;
    }
    Object.assign(turn, { label: event.model, draft: undefined });
    if (event.type === "model.retrying") turn.notes.push(event);
    if (event.type !== "model.completed") return;
    turn.reply = event;
    this.#close(turn, "completed");
    this.#addSpend(event, turn);
  }

  #addSpend(event: EventOf<"model.completed" | "model.unreported">, at: Item): void {
    const spend = this.models.get(event.model) ?? noSpend();
    this.models.set(event.model, spend);
    addCall(spend, event);
    for (let item: Item | undefined = at; item; item = item.parent) addCall(item.spend, event);
  }

  #addNote(event: RunEvent, item: Item): void {
    item.notes.push(event);
    if (event.type === "approval.requested") this.#close(item, "waiting");
    if (event.type === "approval.resolved") {
      this.answers.set(event.approval.id, event);
      this.#wake(item);
    }
    if (event.type !== "step.retrying") return;
    this.#close(item, "failed");
    // The next try uses the same paths again.
    for (const child of item.children) if (child.kind === "pass") this.#byPath.delete(child.path);
    item.status = "running";
  }

  #create(kind: Item["kind"], path: string, label: string, parent = this.#holder(above(path))): Item {
    const item = newItem(++this.#count, kind, path, label, parent);
    this.#byPath.set(path, item);
    this.#giveAddress(item, path);
    return item;
  }

  /** A later try uses the same paths again, so its items are numbered. No path holds an `@`. */
  #giveAddress(item: Item, base: string): void {
    const uses = (this.#addressUses.get(base) ?? 0) + 1;
    this.#addressUses.set(base, uses);
    item.address = uses === 1 ? base : `${base}@${uses}`;
    this.byAddress.set(item.address, item);
  }

  /** The item at this path, or the nearest above it. A pass has no event of its own to start it. */
  #holder(path: string): Item {
    const known = path === "" ? this.root : this.#byPath.get(path);
    if (known) return known;
    const [, base = "", index] = /^(.*)\[(\d+)\]$/s.exec(path) ?? [];
    const loop = this.#byPath.get(base);
    if (loop?.type !== "loop") return this.#holder(above(path));
    return this.#wake(this.#create("pass", path, `${loop.label}[${index}]`, loop));
  }

  #wake(item: Item): Item {
    for (let at: Item | undefined = item; at?.parent; at = at.parent) {
      if (this.#open.has(at)) continue;
      this.#open.add(at);
      this.#waiting.delete(at);
      at.spans.push({ start: this.clock });
      Object.assign(at, { status: "running", outcome: undefined });
    }
    return item;
  }

  #close(item: Item, status: Status): void {
    const span = item.spans.at(-1);
    if (span && this.#open.delete(item)) Object.assign(span, { end: this.clock, failed: status === "failed" });
    item.status = status;
    if (status === "waiting") this.#waiting.add(item);
    else this.#waiting.delete(item);
    if (status === "waiting") return;
    for (const child of item.children) {
      if (child.status === "running" || child.status === "waiting") this.#close(child, "stopped");
    }
  }

  /** A model call that was cut off is made afresh, so it never waits. */
  #stopAll(status: "waiting" | "stopped"): void {
    for (const item of [...this.#open, ...this.#waiting]) this.#close(item, item.kind === "turn" ? "stopped" : status);
  }
}

/** A pass goes on after a denial or a handled failure, but must not look as if all went well. */
function statusOfPass({ children }: Item): Status {
  return children.find(({ status }) => status === "failed" || status === "denied")?.status ?? "completed";
}

function above(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
