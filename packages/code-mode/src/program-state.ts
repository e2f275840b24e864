import type { ErrorInfo, ProgramProgress, ProgramRequest } from "@reins/core";
import { nearestName } from "@reins/core/names";
import type { Operation, Send } from "./guest.ts";
import * as limit from "./limits.ts";
import type { PackedDelivery, ProgramSetup } from "./protocol.ts";
import { formatSdkPath, type SdkEntry } from "./sdk-tree.ts";
import { hintFor, truncate, withSourceLine } from "./source.ts";

/** A program's requests, logs and outcome. They live outside QuickJS, where the program cannot change them. */
export interface ProgramState {
  send: Send;
  ended(): boolean;
  /** Ends the program, unless it has ended. Its requests since the last `take` are dropped. */
  stop(error: ErrorInfo): void;
  /** Ends the program with an error that it threw. */
  fail(message: string, stack: string): void;
  /** Notes that a request has been answered. */
  answer(delivery: PackedDelivery): void;
  /** The new requests, and the outcome if there is one. Call it when the program has ended or is waiting. */
  take(): ProgramProgress;
}

const stuckError: ErrorInfo = {
  code: "PROGRAM_STUCK",
  message: "The program is waiting for a promise that can never settle, as no SDK call is outstanding.",
  hint: "Await only SDK calls and promises built from them. To let time pass, use `sleep`.",
};

export function createProgramState({ code, sdk, limits }: ProgramSetup): ProgramState {
  /** The size of each unanswered request, which the host has to hold. */
  const outstanding = new Map<number, number>();
  /** The error code that answered each request. -1 stands for a name that the SDK lacks. */
  const errorCodes = new Map<number, string>([[-1, "UNKNOWN_TOOL"]]);
  /** The denied calls for which the program has asked for approval. */
  const requested = new Set<number>();
  const logs: string[] = [];
  let requests: ProgramRequest[] = [];
  let outcome: ProgramProgress["outcome"];
  let nextId = 0;
  let outstandingSize = 0;
  let loggedLength = 0;

  function stop(error: ErrorInfo): undefined {
    if (outcome) return;
    outcome = { error, logs };
    requests = [];
  }

  function fail(message: string, stack: string, errorCode = "PROGRAM_FAILED", thrownHint = ""): undefined {
    if (message === "InternalError: out of memory") return stop(limit.memoryLimit(limits));
    if (/^(Internal|Syntax)Error: stack overflow$/.test(message)) return stop(limit.stackLimit);
    const hint = truncate(thrownHint) || hintFor(message);
    outcome ??= {
      error: { code: errorCode, message: withSourceLine(code, message, stack), ...(hint && { hint }) },
      logs,
    };
  }

  function addRequest(subject: string, json: string, build: (id: number) => ProgramRequest): undefined {
    const excess = limit.describeExcess(json, limit.maxInputBytes);
    if (excess) return stop(limit.inputLimit(subject, excess));
    const size = limit.parsedSize(json);
    outstandingSize += size;
    if (outstandingSize > limits.memoryBytes) return stop(limit.memoryLimit(limits));
    outstanding.set(nextId, size);
    requests.push(build(nextId));
    nextId++;
  }

  function log(text: string): "full" | undefined {
    const room = limit.maxLogCharacters - loggedLength;
    if (room < 0) return "full";
    logs.push(truncate(text, room));
    loggedLength += text.length + 1;
    if (loggedLength <= limit.maxLogCharacters) return undefined;
    logs.push(`(The log stops here, at its limit of ${limit.maxLogCharacters} characters.)`);
    return "full";
  }

  const send: Send = (line) => {
    if (outcome) return undefined;
    const [operation = "", subjectText = ""] = line.split(" ", 2);
    const json = line.slice(operation.length + subjectText.length + 2);
    const subject = Number(subjectText);
    switch (operation as Operation) {
      case "call": {
        const entry = sdk[subject];
        if (!entry) return undefined;
        const callsMade = nextId - requested.size;
        if (callsMade >= limits.maxCalls) return stop(limit.callLimit(limits));
        const build = (id: number): ProgramRequest => ({ id, type: "call", tool: entry.tool, input: JSON.parse(json) });
        return addRequest(`The input of ${formatSdkPath(entry.paths[0])}`, json, build);
      }
      case "request": {
        if (errorCodes.get(subject) !== "DENY_REQUESTABLE" || requested.has(subject)) {
          return undefined;
        }
        requested.add(subject);
        const reason = String(JSON.parse(json));
        return addRequest("The reason for a request", json, (id) => ({ id, type: "request", call: subject, reason }));
      }
      case "wait": {
        if (nextId - requested.size >= limits.maxCalls) return stop(limit.callLimit(limits));
        const build = (id: number): ProgramRequest => ({ id, type: "wait", fields: { ...JSON.parse(json) } });
        return addRequest("The argument of a wait", json, build);
      }
      case "missing": {
        const listed = sdk.filter(({ unlisted }) => !unlisted);
        return JSON.stringify(describeMissing(JSON.parse(json), listed));
      }
      case "log":
        return log(String(JSON.parse(json)));
      case "return": {
        const excess = limit.describeExcess(json, limits.maxResultBytes);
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
      outstandingSize -= outstanding.get(id) ?? 0;
      if (!outstanding.delete(id)) throw new Error(`The program is not waiting for request ${id}.`);
      if (errorCode !== undefined) errorCodes.set(id, errorCode);
    },
    take() {
      if (outstanding.size === 0) stop(stuckError);
      const progress = outcome ? { requests, outcome } : { requests };
      requests = [];
      return progress;
    },
  };
}

const maxListed = 12;

function describeMissing(path: string[], sdk: SdkEntry[]): string {
  const problem = `${truncate(formatSdkPath(path), 200)} is not a function of the SDK.`;
  const spellings = new Map(
    sdk.flatMap(({ paths }) => paths.map((other) => [other.join("."), formatSdkPath(paths[0])])),
  );
  const members = sdk.map(({ paths }) => paths[0]).filter((other) => other[0] === path[0]);
  const isNamespace = members.some((other) => path.every((key, at) => other[at] === key));
  const nearest = isNamespace ? undefined : nearestName(path.join("."), spellings.keys());
  if (nearest !== undefined) return `${problem} Did you mean ${spellings.get(nearest)}?`;
  const known = (members.length > 0 ? members : sdk.map(({ paths }) => paths[0])).map(formatSdkPath);
  const more = known.length > maxListed ? ` and ${known.length - maxListed} more` : "";
  return `${problem} It has ${known.slice(0, maxListed).join(", ") || "no functions"}${more}.`;
}
