import { type Difference, type ErrorInfo, isJsonObject, type Json, type JsonObject, ReinsError } from "@reins/core";
import { errorFrom, errorInfo, Halt, suspend } from "../context/halt.ts";
import { keys } from "../journal/keys.ts";
import type { Body } from "../journal/record.ts";
import type { Oracle, Scope } from "../journal/scope.ts";
import type { Secrets } from "../journal/secrets.ts";
import { labelNames } from "../labels/sets.ts";
import { comparedIn, firstLeftover, plain, succeeded } from "./compared.ts";
import { differenceAt, firstChange } from "./difference.ts";
import { childrenOf, followsLabels, lastName, type Recorded, type Recording, recordedValue } from "./recording.ts";

/** What a replay of the pinned definition learned. A replay of an edited definition is compared with it. */
export interface Baseline {
  /** What was sent outside, where the journal keeps only the answer. */
  inputs: Map<string, JsonObject>;
  /** The keys at which the record runs out. */
  ends: Set<string>;
}

/**
 * Stands in for the outside world during a replay: it answers effects from a record, and compares all else with that
 * record.
 */
export class RecordOracle implements Oracle {
  readonly differences: Difference[] = [];
  readonly learned: Baseline = { inputs: new Map(), ends: new Set() };
  readonly #recording: Recording;
  readonly #secrets: Secrets;
  readonly #baseline: Baseline | undefined;
  /** After a difference, gives its top-level step the recorded result and goes on. */
  readonly #everyStep: boolean;
  readonly #comparesLabels: boolean;
  readonly #reached = new Set<string>();
  readonly #causes = new Map<unknown, Difference>();
  #firstGap: Difference | undefined;

  constructor(recording: Recording, secrets: Secrets, options: { baseline?: Baseline; everyStep?: boolean }) {
    this.#recording = recording;
    this.#secrets = secrets;
    this.#baseline = options.baseline;
    this.#everyStep = options.everyStep ?? false;
    this.#comparesLabels = followsLabels(recording);
  }

  /** An effect that reached outside. A delegate's or a program's call did so only through further effects. */
  async recall(scope: Scope, run: () => Body | Promise<Body>): Promise<Body> {
    const node = this.#recording.at(scope.key);
    if (node?.children.has(keys.task) || node?.children.has(keys.program)) return this.derive(scope, run);
    const recorded = node?.result?.body;
    const name = lastName(scope.key);
    if (!node || !recorded) throw this.#gap(scope, name === keys.model ? "model call" : "outside call");
    if (name === keys.program) {
      this.#compare(scope, sdkOf(recorded), sdkOf(await run()));
    }
    this.restoreArtifacts(scope);
    return recorded;
  }

  /** The engine's own work, which is done again. */
  async derive(scope: Scope, run: () => Body | Promise<Body>): Promise<Body> {
    const node = this.#recording.at(scope.key);
    const recorded = node?.result?.body;
    try {
      const body = await run();
      this.check(scope, "result", body);
      if (node && succeeded(body)) this.#refuseLeftover(node, scope.ids.stepId);
      return body;
    } catch (error) {
      const cause = this.#causes.get(error);
      if (!recorded || !cause) throw error;
      // The record stops short inside a pass or a call that failed, and goes on with that failure.
      if (!isDifference(error) && !succeeded(recorded)) return recorded;
      const halt = isDifference(error) ? error : this.#differ(cause);
      if (this.#everyStep && !scope.key.includes("/")) return recorded;
      throw halt;
    }
  }

  /** Throws unless the record holds the same at this key. */
  check(scope: Scope, role: "intent" | "result", body: Body): void {
    const compared = comparedIn(body);
    const node = this.#recording.at(scope.key);
    const recorded = (node?.[role] ?? (role === "intent" ? node?.result : undefined))?.body;
    if (!compared || body === recorded || (role === "intent" && body.type !== "step.started")) return;
    if (recorded) this.#compare(scope, comparedIn(recorded)?.fields, compared.fields);
    else if (body.type === "step.skipped" && node?.intent) this.#compare(scope, { status: "started" }, compared.fields);
    else if (body.type !== "step.skipped") throw this.#gap(scope, compared.noun, compared.fields);

    if (this.#comparesLabels && body.type === "step.completed" && recorded?.type === "step.completed") {
      this.#compare(scope, { labels: labelNames(recorded.labels) }, { labels: labelNames(body.labels) });
    }
  }

  /** Notes a result. A program sees the result of a call or a wait at its recorded place and time. */
  reached(scope: Scope): void {
    this.#reached.add(scope.key);
    const recorded = this.#recording.at(scope.key)?.result;
    if (recorded?.body.type === "tool.completed" || (recorded && lastName(scope.key) === keys.wait)) {
      scope.slot.result = recorded;
    }
  }

  /** What an effect would send, or a task be set up with, beyond what the journal keeps. */
  input(scope: Scope, fields: object): void {
    const before = this.#baseline?.inputs.get(scope.key);
    if (before) this.#compare(scope, before, fields);
    else if (!this.#baseline) this.learned.inputs.set(scope.key, plain(fields));
  }

  valueAt(key: string, name: string): Json | undefined {
    return recordedValue(this.#recording.at(`${key}/${name}`) ?? this.#recording.at(name));
  }

  resultAt(scope: Scope): Body | undefined {
    return this.#recording.at(scope.key)?.result?.body;
  }

  /** One try at a step. What an outside call threw is not at its own key, so it is taken from the step's failure. */
  async runTry<Value>(scope: Scope, count: number, work: () => Promise<Value>): Promise<Value> {
    const node = this.#recording.at(scope.key);
    const ended = (node?.children.get(keys.failure(count)) ?? node)?.result?.body;
    const failure: ErrorInfo | undefined = ended && "error" in ended ? ended.error : undefined;
    // The next try entered the same keys, so all that this one did is compared there.
    if (failure && recordedValue(node?.children.get(keys.afresh(count))) === false) throw errorFrom(failure);
    let value: Value;
    try {
      value = await work();
    } catch (error) {
      if (failure && this.#causes.has(error) && !isDifference(error)) throw errorFrom(failure);
      if (!(error instanceof Halt) && ended?.type === "step.completed") {
        const { code, message } = errorInfo(error, "STEP_FAILED");
        this.#compare(scope, { status: "completed" }, { status: `failed with ${code}: ${message}` });
      }
      throw error;
    }
    if (failure?.code === "STEP_TIMEOUT") throw errorFrom(failure);
    if (failure) this.#compare(scope, { status: `failed with ${failure.code}` }, { status: "completed" });
    return value;
  }

  /** Later steps may read the files that a call or some code left under this key. */
  restoreArtifacts(scope: Scope): void {
    this.#copy(scope, childrenOf(this.#recording.at(scope.key), keys.artifact.prefix));
  }

  /** Proposes a harness's calls again. The engine then settles them, which takes the replay through their delegates. */
  proposeAgain(task: Scope): void {
    const calls = childrenOf(this.#recording.at(task.key), keys.start.prefix).flatMap((start) =>
      childrenOf(start, "call["),
    );
    const proposals = calls.flatMap((call) => call.children.get(keys.proposed) ?? []);
    this.#copy(task, proposals);
  }

  /** Whether a step was taken up again after this failure, by a resume or by a retry around it. */
  wasRetried(scope: Scope, count: number): boolean {
    return this.#recording.at(`${scope.key}/${keys.afresh(count)}`) !== undefined;
  }

  /** Compares the replay's ending with the record's. A record that was cut short is compared only as far as it goes. */
  conclude(ending: Body, steps: Set<string>): void {
    const recorded = this.#recording.entries.at(-1)?.body;
    const root = this.#recording.at("") as Recorded;
    const isWhole = recorded?.type === "run.completed";
    const before = comparedIn(recorded);
    const after = comparedIn(ending);
    const change = before?.noun === "ending" && after && this.#firstChange(before.fields, after.fields);
    if (isWhole && !after && this.#firstGap) this.differences.push(this.#firstGap);
    const leftover = firstLeftover(root, (key) => steps.has(key));
    if (leftover) this.differences.push(leftoverOf(leftover, undefined));
    if (change) this.differences.push(differenceAt("changed", "", undefined, change));
  }

  #compare({ key, ids }: Scope, recorded: object = {}, replayed: object = {}): void {
    const change = this.#firstChange(recorded, replayed);
    if (change) throw this.#differ(differenceAt("changed", key, ids.stepId, change));
  }

  /** The record may show a value that the host has since learned to be a secret, and that the replay redacts. */
  #firstChange(recorded: object, replayed: object): ReturnType<typeof firstChange> {
    const redacted = (fields: object): JsonObject => JSON.parse(this.#secrets.stringify(fields));
    return firstChange(redacted(recorded), redacted(replayed));
  }

  #refuseLeftover(node: Recorded, stepId: string | undefined): void {
    const leftover = firstLeftover(node, (key) => this.#reached.has(key));
    if (leftover) throw this.#differ(leftoverOf(leftover, stepId));
  }

  #differ(difference: Difference): Halt {
    this.differences.push(difference);
    const halt = new Halt({ type: "fatal", error: new ReinsError("DIVERGED", difference.message) });
    this.#causes.set(halt, difference);
    return halt;
  }

  /**
   * The halt for a key at which the record has nothing. It is a difference only if the enclosing work is recorded as a
   * success.
   */
  #gap({ key, ids }: Scope, field: string, fields?: object): Halt {
    const difference = differenceAt("missing", key, ids.stepId, { field, replayed: fields && plain(fields) });
    if (this.#baseline && !this.#baseline.ends.has(key)) return this.#differ(difference);
    this.learned.ends.add(key);
    this.#firstGap ??= difference;
    // It poses as a wait for approval, since that is the only halt which lets all other work go on.
    const halt = suspend("approval", "The record ends here.");
    this.#causes.set(halt, difference);
    return halt;
  }

  #copy(scope: Scope, nodes: Recorded[]): void {
    for (const { key, result } of nodes) {
      const names = key.slice(scope.key.length + 1).split("/");
      if (!result) continue;
      const target = names.reduce((above, name) => above.child(name), scope);
      target.mark(result.body, result.digest);
    }
  }
}

function isDifference(halt: unknown): boolean {
  return halt instanceof Halt && halt.cause.type === "fatal";
}

/** The tools that a program started with. */
function sdkOf(start: Body): object {
  const value = start.type === "value" ? start.value : undefined;
  return isJsonObject(value) && Array.isArray(value.tools) ? { tools: value.tools } : {};
}

function leftoverOf({ key, result }: Recorded, enclosing: string | undefined): Difference {
  const { noun = "effect", fields = {} } = comparedIn(result?.body) ?? {};
  const stepId = result && "stepId" in result.body ? result.body.stepId : enclosing;
  return differenceAt("leftover", key, stepId, { field: noun === "failure" ? "step" : noun, recorded: plain(fields) });
}
