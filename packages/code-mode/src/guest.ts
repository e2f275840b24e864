import type { ErrorInfo, Json, JsonObject } from "@reins/core";
import type { SdkEntry } from "./sdk-tree.ts";

export type Operation = "call" | "request" | "wait" | "missing" | "log" | "return" | "throw";

/**
 * The program's only channel to the host: `<operation> <subject> <JSON>`. It is one string because each argument is costly to pass, and
 * JSON because a C string would lose NULs and lone surrogates.
 */
export type Send = (message: string) => string | undefined;

export interface Guest {
  run(program: () => Promise<unknown>): void;
  deliver(json: string): void;
}

/**
 * Defines a program's globals. This function's source is evaluated inside QuickJS, so it may refer to nothing outside
 * itself. The program could tamper with it, so every limit is enforced on the other side of `host`.
 */
export function installGuest(host: Send, setup: string): Guest {
  type Callable = (input?: unknown) => unknown;
  interface PendingRequest {
    resolve(value: unknown): void;
    reject(error: unknown): void;
    /** Created at the call, so that its stack has the caller's line. */
    error: Error;
  }
  const { parse, stringify } = JSON;
  const { assign, defineProperty, hasOwn } = Object;
  const NativePromise = Promise;
  const { entries, vars, seed }: { entries: SdkEntry[]; vars: JsonObject; seed: number } = parse(setup);
  const pendingRequests = new Map<number, PendingRequest>();
  let nextId = 0;
  /** The request that each of the SDK's errors answered, or -1 for a name that the SDK lacks. */
  const requestOfError = new WeakMap<object, number>();

  function send(operation: Operation, json: string, subject?: number): string | undefined {
    return host(`${operation} ${subject} ${json}`);
  }

  /** `JSON.stringify` would silently turn each of these into `{}`. */
  function jsonReplacer(_key: string, value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof NativePromise) throw new TypeError("A promise is not JSON. Is an `await` missing?");
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Error ? { ...value, name: value.name, message: value.message } : value;
  }

  function show(value: unknown): string {
    try {
      if (value instanceof Error || typeof value !== "object") return String(value);
      return stringify(value, jsonReplacer);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  function sendRequest(operation: Operation, subject: number, value: unknown): Promise<unknown> {
    const error = new Error();
    return new NativePromise((resolve, reject) => {
      const json: string | undefined = stringify(value, jsonReplacer);
      if (json === undefined) throw new TypeError(`An SDK call takes JSON, not a ${typeof value}.`);
      send(operation, json, subject);
      pendingRequests.set(nextId, { resolve, reject, error });
      nextId++;
    });
  }

  /** Stands in for a member that `sdk` lacks. An unlisted tool is still called; any other name throws. */
  function missingFunction(path: string[]): Callable {
    return (input = {}) => {
      const index = entries.findIndex(({ paths }) => paths.some((known) => stringify(known) === stringify(path)));
      if (index >= 0) return sendRequest("call", index, input);
      const answer = send("missing", stringify(path));
      const error = assign(new Error(parse(String(answer))), { code: "UNKNOWN_TOOL" });
      requestOfError.set(error, -1);
      throw error;
    };
  }

  /** Makes each unknown member, at any depth, a function whose error says what the SDK does have. */
  function withMissingMembers(target: object, path: string[]): object {
    return new Proxy(target, {
      get(_target, key) {
        if (typeof key === "symbol" || key in target) return Reflect.get(target, key);
        // `await` and `JSON.stringify` look for these, and would call them.
        if (key === "then" || key === "toJSON") return undefined;
        return withMissingMembers(missingFunction([...path, key]), [...path, key]);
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
          const call: Callable =
            depth === path.length - 1 ? (input = {}) => sendRequest("call", index, input) : missingFunction(here);
          defineProperty(parent, key, { value: withMissingMembers(call, here), enumerable: true });
        }
        parent = Reflect.get(parent, key);
      });
    }
    return withMissingMembers(root, []);
  }

  // A Weyl sequence through a 32-bit mixer. Two draws fill the 53 bits of a double.
  let state = seed;
  function nextRandomBits(): number {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  }
  Math.random = () => ((nextRandomBits() >>> 5) * 2 ** 26 + (nextRandomBits() >>> 6)) / 2 ** 53;

  let logging = true;
  const logger =
    (prefix: string) =>
    (...values: unknown[]): void => {
      if (logging) logging = send("log", stringify(prefix + values.map(show).join(" "))) !== "full";
    };
  const console: Record<string, unknown> = {
    warn: logger("warn: "),
    error: logger("error: "),
    assert: (condition: unknown, ...values: unknown[]) =>
      condition ? undefined : logger("assertion failed: ")(...values),
  };
  for (const name of ["log", "info", "debug", "trace", "dir", "table", "group", "count"]) console[name] = logger("");
  for (const name of ["groupEnd", "time", "timeLog", "timeEnd", "clear"]) console[name] = () => undefined;

  async function sleep(time: unknown = null): Promise<void> {
    if (time instanceof Date) await sendRequest("wait", 0, { until: time });
    else if (typeof time === "object" && time !== null && "until" in time) {
      await sendRequest("wait", 0, { until: time.until ?? null });
    } else await sendRequest("wait", 0, { for: time });
  }

  function waitFor(signal: unknown = null, options: { timeout?: unknown } = {}): Promise<unknown> {
    // A timeout that was ignored would leave the program waiting for ever.
    const isValid = typeof options === "object" && Object.keys(options).every((key) => key === "timeout");
    if (!isValid) throw new TypeError('The only option of waitFor is a timeout: waitFor("name", { timeout: "7d" }).');
    return sendRequest("wait", 0, { signal, timeout: options.timeout });
  }

  assign(globalThis, { sdk: buildSdk(), vars, console, sleep, waitFor });
  // These would reveal when the garbage collector runs, which differs in a replay.
  for (const name of ["WeakRef", "FinalizationRegistry"]) Reflect.deleteProperty(globalThis, name);

  function fail(thrown: unknown): void {
    const isError = thrown instanceof Error;
    const origin = isError ? requestOfError.get(thrown) : undefined;
    const message = isError && origin !== undefined ? show(thrown.message) : show(thrown);
    const stack = isError ? thrown.stack : undefined;
    const hint = isError ? Reflect.get(thrown, "hint") : undefined;
    send("throw", stringify([message, show(stack), typeof hint === "string" ? hint : ""]), origin);
  }

  return {
    async run(program) {
      try {
        send("return", stringify(await program(), jsonReplacer) ?? "");
      } catch (thrown) {
        fail(thrown);
      }
    },
    deliver(json) {
      const { id, output, error: info }: { id: number; output?: Json; error?: ErrorInfo } = parse(json);
      const pending = pendingRequests.get(id);
      pendingRequests.delete(id);
      if (!pending) return;
      if (!info) return pending.resolve(output);

      const error = assign(pending.error, info);
      requestOfError.set(error, id);
      if (info.code === "DENY_REQUESTABLE") {
        let requested: Promise<unknown> | undefined;
        const request = (reason: unknown = ""): Promise<unknown> => {
          requested ??= sendRequest("request", id, show(reason));
          return requested;
        };
        defineProperty(error, "request", { value: request });
      }
      pending.reject(error);
    },
  };
}
