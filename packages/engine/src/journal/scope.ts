import { type Json, ReinsError } from "@reins/core";
import { Halt } from "./halt.ts";
import type { Journal } from "./journal.ts";
import type { OracleFor } from "./oracle.ts";
import { type Body, type BodyOf, type Ids, type IntentRecovery, isEvent, pathOf } from "./record.ts";
import { childOf, type Entry, place, type Slot } from "./tree.ts";

export type Oracle = OracleFor<Scope>;

interface Source {
  journal: Journal;
  oracle?: Oracle;
  hydrate<Content extends Body>(entry: Entry<Content>): Promise<Entry<Content>>;
}

/** One key in a run's journal, and the way to record an effect there. */
export class Scope {
  readonly key: string;
  /** Added to every event recorded here or below. */
  readonly ids: Ids;
  readonly slot: Slot;
  readonly #source: Source;

  constructor(source: Source, slot: Slot, key = "", ids: Ids = {}) {
    this.#source = source;
    this.slot = slot;
    this.key = key;
    this.ids = ids;
  }

  get path(): string {
    return pathOf(this.key);
  }

  child(name: string, ids?: Ids): Scope {
    const key = this.key === "" ? name : `${this.key}/${name}`;
    return new Scope(this.#source, childOf(this.slot, name), key, ids ? { ...this.ids, ...ids } : this.ids);
  }

  /** The keys directly below whose names start with `prefix`, in the order in which they were made. */
  children(prefix: string): Scope[] {
    const names = [...(this.slot.children?.keys() ?? [])];
    return names.filter((name) => name.startsWith(prefix)).map((name) => this.child(name));
  }

  with(ids: Ids): Scope {
    return new Scope(this.#source, this.slot, this.key, { ...this.ids, ...ids });
  }

  /** The recorded result of a key directly below, without its blobs. */
  peek(name: string): Entry | undefined {
    return this.slot.children?.get(name)?.result;
  }

  /** The body of that result or, in a replay, of the one that the recorded run has there. */
  recorded(name: string): Body | undefined {
    const { oracle } = this.#source;
    return oracle ? oracle.resultAt(this.child(name)) : this.peek(name)?.body;
  }

  /**
   * The one primitive. If the journal holds a result for this key, that is the result; otherwise `run` runs, and
   * what it returns is appended. What it throws is not recorded. A replay never runs it, and recalls its result.
   */
  effect<Content extends Body>(run: () => Content | Promise<Content>): Promise<Content> {
    const { oracle } = this.#source;
    return this.#once(oracle ? () => oracle.recall(this, run) as Promise<Content> : run);
  }

  /** An effect that reaches outside only through further effects, so that a replay can run it again and compare. */
  derive<Content extends Body>(run: () => Content | Promise<Content>): Promise<Content> {
    const { oracle } = this.#source;
    return this.#once(oracle ? () => oracle.derive(this, run) as Promise<Content> : run);
  }

  async #once<Content extends Body>(run: () => Content | Promise<Content>): Promise<Content> {
    const recorded = this.slot.result as Entry<Content> | undefined;
    if (recorded) return (recorded.blobs ? await this.#source.hydrate(recorded) : recorded).body;
    return this.#record("result", await run(), {});
  }

  /** An effect whose result is plain data and no event. */
  async value<Value extends Json>(produce: () => Value | Promise<Value>): Promise<Value> {
    const body = await this.effect<BodyOf<"value">>(async () => ({ type: "value", value: await produce() }));
    return body.value as Value;
  }

  /**
   * Records a result unless there is one. It is synchronous, so that nothing can come between a check and its record.
   */
  mark(body: Body, digest?: string): void {
    const recorded = this.slot.result;
    if (recorded) {
      if (digest !== undefined && recorded.digest !== digest) throw diverged(this.path);
      return;
    }
    this.#source.oracle?.check(this, "result", body);
    this.#record("result", body, { digest });
  }

  /** Records that this key's effect is about to start. Await `flush` before touching the world. */
  begin<Content extends Body>(body: Content, recovery: IntentRecovery): Content {
    this.#source.oracle?.check(this, "intent", body);
    return this.#record("intent", body, { recovery });
  }

  /** Appends a record that is neither an intent nor a result. Unlike `mark`, it records every time. */
  note(body: Body): void {
    this.#record(undefined, body, {});
  }

  /** Resolves once all that came before is durable, which also proves that this attempt still holds the run. */
  async flush(): Promise<void> {
    try {
      await this.#source.journal.flush();
    } catch (error) {
      throw new Halt({ type: "store-failed", error });
    }
  }

  #record<Content extends Body>(role: Entry["role"], body: Content, head: Pick<Entry, "digest" | "recovery">): Content {
    const content = isEvent(body) ? Object.assign({}, body, this.ids) : body;
    const entry = this.#source.journal.append(
      { key: this.key, role, digest: head.digest, recovery: head.recovery },
      content,
    );
    place(this.slot, entry);
    if (role === "result") this.#source.oracle?.reached(this);
    return entry.body;
  }
}

function diverged(path: string): Halt {
  const error = new ReinsError("DIVERGED", `The call at ${path} is not the one that the journal holds there.`, {
    hint: "The runtime or program that makes it has changed, or is not deterministic. Restore it, or start a new run.",
  });
  return new Halt({ type: "fatal", error });
}
