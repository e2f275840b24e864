import { mostUrgent } from "../context/halt.ts";
import { onAbort, sharedController } from "../context/timing.ts";

/**
 * Stands between the engine and a runtime. When the run is suspended or cancelled, the runtime's pending calls never
 * settle and its signal aborts, so that it cannot catch that as an error.
 */
export class Boundary {
  readonly #outer: AbortSignal;
  readonly #unfollow: () => void;
  readonly #stops: unknown[] = [];
  #controller: AbortController | undefined;
  #closed = false;
  #inFlight = 0;
  /** Tells `conclude` that something has ended. */
  #wake: (() => void) | undefined;

  constructor(outer: AbortSignal) {
    this.#outer = outer;
    this.#unfollow = onAbort(outer, () => this.#halt(outer.reason));
    if (outer.aborted) this.#halt(outer.reason);
  }

  /** Aborts when the task cannot go on. It is made when asked for, and the built-in loop never asks. */
  get signal(): AbortSignal {
    this.#controller ??= sharedController();
    if (this.#closed) this.#controller.abort();
    return this.#controller.signal;
  }

  /**
   * Runs `work` for the runtime. An error for which `passes` is true reaches the runtime. Any other stops the task,
   * and the promise never settles.
   */
  guard<Value>(work: () => Promise<Value>, passes?: (error: unknown) => boolean): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (!this.#closed) void this.#pass(work, passes, resolve, reject);
    });
  }

  /** The runtime's result, or what stopped it, once all the work that it began has ended. */
  async conclude<Value>(result: Promise<Value>): Promise<Value> {
    let ended: { value: Value } | { error: unknown } | undefined;
    const end = (how: NonNullable<typeof ended>): void => {
      ended = how;
      this.#wake?.();
    };
    result.then(
      (value) => end({ value }),
      (error) => end({ error }),
    );
    while (!ended && !this.#closed) await this.#change();
    // Whatever the runtime left running is ended too, and can begin nothing more.
    if (!ended || "error" in ended || this.#inFlight > 0) this.#close();
    while (this.#inFlight > 0) await this.#change();
    this.#unfollow();
    if (!ended || this.#stops.length > 0) throw mostUrgent(this.#stops);
    if ("error" in ended) throw ended.error;
    return ended.value;
  }

  async #pass<Value>(
    work: () => Promise<Value>,
    passes: ((error: unknown) => boolean) | undefined,
    resolve: (value: Value) => void,
    reject: (error: unknown) => void,
  ): Promise<void> {
    this.#inFlight++;
    try {
      resolve(await work());
    } catch (error) {
      if (!this.#outer.aborted && passes?.(error)) reject(error);
      else this.#halt(error);
    }
    this.#inFlight--;
    if (this.#closed) this.#wake?.();
  }

  #change(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #halt(error: unknown): void {
    this.#stops.push(error);
    this.#close();
  }

  #close(): void {
    this.#closed = true;
    this.#controller?.abort();
    this.#wake?.();
  }
}
