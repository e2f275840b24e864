import type { ErrorInfo, ProgramProgress, ProgramRequest } from "@reins/core";
import { nearestName } from "@reins/core/names";
import type { Operation, Send } from "./guest.ts";
import * as limit from "./limits.ts";
import type { Boot, PackedDelivery } from "./protocol.ts";
import { type SdkEntry, spell } from "./sdk-tree.ts";
import { clip, hintFor, located } from "./source.ts";

/** What a program has asked, logged and come to, kept where the program cannot touch it. */
export interface Ledger {
  send: Send;
  ended(): boolean;
  /** Ends the program, unless it has ended. What it asked since the last `take` is dropped. */
  stop(error: ErrorInfo): void;
  /** Ends the program with an error that it threw. */
  fail(message: string, stack: string): void;
  answer(delivery: PackedDelivery): void;
  /** Call it when the program can do no more. */
  take(): ProgramProgress;
}

const stuck: ErrorInfo = {
  code: "PROGRAM_STUCK",
  message: "The program is waiting for a promise that can never settle, as no SDK call is outstanding.",
  hint: "Await only SDK calls and promises built from them. There are no timers.",
};

export function openLedger({ code, sdk, limits }: Boot): Ledger {
  /** The size of each unanswered request, which the host has to hold. */
  const outstanding = new Map<number, number>();
  const errorCodes = new Map<number, string>([[-1, "UNKNOWN_TOOL"]]);
  const requested = new Set<number>();
  const logs: string[] = [];
  let requests: ProgramRequest[] = [];
  let outcome: ProgramProgress["outcome"];
  let nextId = 0;
  let held = 0;
  let logged = 0;

  function stop(error: ErrorInfo): undefined {
    if (outcome) return;
    outcome = { error, logs };
    requests = [];
  }

  function fail(message: string, stack: string, errorCode = "PROGRAM_FAILED", given = ""): undefined {
    if (message === "InternalError: out of memory") return stop(limit.memoryLimit(limits));
    if (/^(Internal|Syntax)Error: stack overflow$/.test(message)) return stop(limit.stackLimit);
    const hint = clip(given) || hintFor(message);
    outcome ??= { error: { code: errorCode, message: located(code, message, stack), ...(hint && { hint }) }, logs };
  }

  function issue(subject: string, json: string, build: (id: number) => ProgramRequest): undefined {
    const excess = limit.excessOf(json, limit.maxInputBytes);
    if (excess) return stop(limit.inputLimit(subject, excess));
    held += json.length;
    if (held > limits.memoryBytes) return stop(limit.memoryLimit(limits));
    outstanding.set(nextId, json.length);
    requests.push(build(nextId++));
  }

  function log(text: string): "full" | undefined {
    const room = limit.maxLogCharacters - logged;
    if (room < 0) return "full";
    logs.push(clip(text, room));
    logged += text.length + 1;
    if (logged <= limit.maxLogCharacters) return undefined;
    logs.push(`(The log stops here, at its limit of ${limit.maxLogCharacters} characters.)`);
    return "full";
  }

  const send: Send = (line) => {
    if (outcome) return undefined;
    const [operation = "", about = ""] = line.split(" ", 2);
    const json = line.slice(operation.length + about.length + 2);
    const subject = Number(about);
    switch (operation as Operation) {
      case "call": {
        const entry = sdk[subject];
        if (!entry) return undefined;
        if (nextId - requested.size >= limits.maxCalls) return stop(limit.callLimit(limits));
        const build = (id: number): ProgramRequest => ({ id, type: "call", tool: entry.tool, input: JSON.parse(json) });
        return issue(`The input of ${spell(entry.paths[0])}`, json, build);
      }
      case "request": {
        if (errorCodes.get(subject) !== "DENY_REQUESTABLE" || requested.has(subject)) {
          return undefined;
        }
        requested.add(subject);
        const reason = String(JSON.parse(json));
        return issue("The reason for a request", json, (id) => ({ id, type: "request", call: subject, reason }));
      }
      case "missing":
        return JSON.stringify(
          describeMissing(
            JSON.parse(json),
            sdk.filter(({ unlisted }) => !unlisted),
          ),
        );
      case "log":
        return log(String(JSON.parse(json)));
      case "return": {
        const excess = limit.excessOf(json, limits.maxResultBytes);
        if (excess) return stop(limit.resultLimit(excess));
        outcome = json === "" ? { logs } : { output: JSON.parse(json), logs };
        return undefined;
      }
      case "throw": {
        const [message, stack, hint]: unknown[] = JSON.parse(json);
        return fail(String(message), String(stack), errorCodes.get(subject), String(hint));
      }
    }
  };

  return {
    send,
    stop,
    fail,
    ended: () => outcome !== undefined,
    answer({ id, errorCode }) {
      held -= outstanding.get(id) ?? 0;
      if (!outstanding.delete(id)) throw new Error(`The program is not waiting for request ${id}.`);
      if (errorCode !== undefined) errorCodes.set(id, errorCode);
    },
    take() {
      if (outstanding.size === 0) stop(stuck);
      const progress = outcome ? { requests, outcome } : { requests };
      requests = [];
      return progress;
    },
  };
}

const mostListed = 12;

function describeMissing(path: string[], sdk: SdkEntry[]): string {
  const problem = `${clip(spell(path), 200)} is not a function of the SDK.`;
  const spellings = new Map(sdk.flatMap(({ paths }) => paths.map((other) => [other.join("."), spell(paths[0])])));
  const members = sdk.map(({ paths }) => paths[0]).filter((other) => other[0] === path[0]);
  const isNamespace = members.some((other) => path.every((key, at) => other[at] === key));
  const nearest = isNamespace ? undefined : nearestName(path.join("."), spellings.keys());
  if (nearest !== undefined) return `${problem} Did you mean ${spellings.get(nearest)}?`;
  const known = (members.length > 0 ? members : sdk.map(({ paths }) => paths[0])).map(spell);
  const more = known.length > mostListed ? ` and ${known.length - mostListed} more` : "";
  return `${problem} It has ${known.slice(0, mostListed).join(", ") || "no functions"}${more}.`;
}
