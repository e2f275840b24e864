import type { ErrorInfo, Json, JsonObject } from "@reins/core";
import type { SdkEntry } from "./sdk-tree.ts";

export type Operation = "call" | "request" | "missing" | "log" | "return" | "throw";

/**
 * The only way out: `<operation> <subject> <JSON>`. It is one string because each value that crosses is costly, and
 * JSON because a C string would lose NULs and lone surrogates.
 */
export type Send = (message: string) => string | undefined;

export interface Guest {
  run(program: () => Promise<unknown>): void;
  deliver(json: string): void;
}

/**
 * Sets up a program's world. Its text is evaluated inside QuickJS, so it may refer to nothing outside itself.
 * It shares a heap with the program, so every limit is kept on the other side of `host`.
 */
export function installGuest(host: Send, setup: string): Guest {
  type Callable = (input?: unknown) => unknown;
  interface Waiter {
    resolve(value: unknown): void;
    reject(error: unknown): void;
    /** Made when the call is, so that its stack has the caller's line. */
    error: Error;
  }
  const { parse, stringify } = JSON;
  const { assign, defineProperty, hasOwn } = Object;
  const NativePromise = Promise;
  const { entries, vars, seed }: { entries: SdkEntry[]; vars: JsonObject; seed: number } = parse(setup);
  const waiters = new Map<number, Waiter>();
  let nextId = 0;
  /** The request that each of the SDK's errors answered, or -1 for a name that the SDK lacks. */
  const origins = new WeakMap<object, number>();

  function send(operation: Operation, json: string, subject?: number): string | undefined {
    return host(`${operation} ${subject} ${json}`);
  }

  /** Plain JSON would turn each of these into `{}` without a word. */
  function plain(_key: string, value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof NativePromise) throw new TypeError("A promise is not JSON. Is an `await` missing?");
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Error ? { ...value, name: value.name, message: value.message } : value;
  }

  function show(value: unknown): string {
    try {
      if (value instanceof Error || typeof value !== "object") return String(value);
      return stringify(value, plain);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  function ask(operation: Operation, subject: number, value: unknown): Promise<unknown> {
    const error = new Error();
    return new NativePromise((resolve, reject) => {
      const json: string | undefined = stringify(value, plain);
      if (json === undefined) throw new TypeError(`An SDK call takes JSON, not a ${typeof value}.`);
      send(operation, json, subject);
      waiters.set(nextId++, { resolve, reject, error });
    });
  }

  function missing(path: string[]): Callable {
    return (input = {}) => {
      const index = entries.findIndex(({ paths }) => paths.some((known) => stringify(known) === stringify(path)));
      if (index >= 0) return ask("call", index, input);
      const error = assign(new Error(parse(String(send("missing", stringify(path))))), { code: "UNKNOWN_TOOL" });
      origins.set(error, -1);
      throw error;
    };
  }

  /** An unknown member is a function that explains itself when called, however deep the mistake is. */
  function guarded(target: object, path: string[]): object {
    return new Proxy(target, {
      get(_target, key) {
        if (typeof key === "symbol" || key in target) return Reflect.get(target, key);
        // The language itself looks for these two.
        if (key === "then" || key === "toJSON") return undefined;
        return guarded(missing([...path, key]), [...path, key]);
      },
    });
  }

  function buildSdk(): object {
    const root = {};
    const placed = entries.flatMap(({ paths, unlisted }, index) =>
      unlisted ? [] : paths.map((path) => ({ path, index })),
    );
    // Short paths go first, so that a function is there before the members that make it a namespace too.
    for (const { path, index } of placed.sort((a, b) => a.path.length - b.path.length)) {
      let parent: object = root;
      path.forEach((key, depth) => {
        if (!hasOwn(parent, key) || !Object.prototype.propertyIsEnumerable.call(parent, key)) {
          const here = path.slice(0, depth + 1);
          const call: Callable = depth === path.length - 1 ? (input = {}) => ask("call", index, input) : missing(here);
          defineProperty(parent, key, { value: guarded(call, here), enumerable: true });
        }
        parent = Reflect.get(parent, key);
      });
    }
    return guarded(root, []);
  }

  // A Weyl sequence through a 32-bit mixer. Two draws fill the 53 bits of a double.
  let state = seed;
  function draw(): number {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  }
  Math.random = () => ((draw() >>> 5) * 2 ** 26 + (draw() >>> 6)) / 2 ** 53;

  let logging = true;
  const logger =
    (prefix: string) =>
    (...values: unknown[]): void => {
      if (logging) logging = send("log", stringify(prefix + values.map(show).join(" "))) !== "full";
    };
  const console: Record<string, unknown> = {
    warn: logger("warn: "),
    error: logger("error: "),
    assert: (holds: unknown, ...values: unknown[]) => (holds ? undefined : logger("assertion failed: ")(...values)),
  };
  for (const name of ["log", "info", "debug", "trace", "dir", "table", "group", "count"]) console[name] = logger("");
  for (const name of ["groupEnd", "time", "timeLog", "timeEnd", "clear"]) console[name] = () => undefined;

  assign(globalThis, { sdk: buildSdk(), vars, console });
  // These would show a program when the collector runs.
  for (const name of ["WeakRef", "FinalizationRegistry"]) Reflect.deleteProperty(globalThis, name);

  function fail(thrown: unknown): void {
    const isError = thrown instanceof Error;
    const origin = isError ? origins.get(thrown) : undefined;
    const message = isError && origin !== undefined ? show(thrown.message) : show(thrown);
    const [stack, hint] = isError ? [thrown.stack, Reflect.get(thrown, "hint")] : [];
    send("throw", stringify([message, show(stack), typeof hint === "string" ? hint : ""]), origin);
  }

  return {
    async run(program) {
      try {
        send("return", stringify(await program(), plain) ?? "");
      } catch (thrown) {
        fail(thrown);
      }
    },
    deliver(json) {
      const { id, output, error: info }: { id: number; output?: Json; error?: ErrorInfo } = parse(json);
      const waiter = waiters.get(id);
      waiters.delete(id);
      if (!waiter) return;
      if (!info) return waiter.resolve(output);
      const error = assign(waiter.error, info);
      origins.set(error, id);
      if (info.code === "DENY_REQUESTABLE") {
        let requested: Promise<unknown> | undefined;
        const request = (reason: unknown = ""): Promise<unknown> => (requested ??= ask("request", id, show(reason)));
        defineProperty(error, "request", { value: request });
      }
      waiter.reject(error);
    },
  };
}
