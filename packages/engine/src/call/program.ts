import { randomInt } from "node:crypto";
import type { Delivery, JsonObject, ProgramRequest, ToolCall } from "@reins/core";
import { type Frame, within } from "../context/frame.ts";
import { allFinished, isSuspension, mostUrgent } from "../context/halt.ts";
import { onAbort, sharedController } from "../context/timing.ts";
import { keys } from "../journal/keys.ts";
import type { Scope } from "../journal/scope.ts";
import type { Variables } from "../language/variables.ts";
import { governedCall } from "./governed.ts";
import { MinHeap } from "./min-heap.ts";
import { variablesOfProgram } from "./program-variables.ts";
import { programWait } from "./program-wait.ts";
import { refuseRedacted } from "./redaction.ts";
import { type CallOutcome, type EngineTool, engineTool, type Toolset } from "./toolset.ts";

const guide = `Run a TypeScript program: the body of an async function with \`sdk\` and \`vars\` in scope. Return the result.
It has no imports, network or files: only the SDK below. Loop, branch and use Promise.all as you need.
A call that needs approval throws an error with the code DENY_REQUESTABLE. Catch it and \`await error.request("why")\`, which waits for a person and gives the call's result, or throws with the code DENIED.`;

/** `run_code`: the one tool through which a program reaches all the others. With `partly`, it declares only some. */
export async function codeTool(
  { run }: Frame,
  inner: Toolset,
  variables: Variables,
  partly?: { only: string[]; search: string },
): Promise<EngineTool> {
  const names = Object.keys(variables.all()).slice(0, 100).join(", ");
  const types = (await run.services.calls.isolate()).declarations(inner.visible, partly && { only: partly.only });
  const more =
    partly && `\`sdk\` has many more members than are declared below. Find them with ${partly.search} first.`;
  return engineTool({
    name: "run_code",
    description: [guide, more, names && `vars holds: ${names}.`, types].filter(Boolean).join("\n\n"),
    inputSchema: { type: "object", properties: { code: { type: "string" } }, required: ["code"] },
    ordered: true,
    perform(frame, input) {
      const { code } = input as { code: string };
      return runProgram(frame, inner, code, variablesOfProgram(frame, variables, code));
    },
  });
}

interface Arrival {
  id: number;
  /** The position of the call's result in the journal. */
  position: number;
  time: number;
  result: Promise<CallOutcome>;
}

/**
 * Drives a program to its end. Results reach it in the order in which the journal holds them, so running it again
 * after a crash or a week's wait takes the same turns, even through a `Promise.race`.
 */
async function runProgram(frame: Frame, toolset: Toolset, code: string, vars: JsonObject): Promise<CallOutcome> {
  const { run, signal } = frame;
  const listed = new Set(toolset.visible);
  if (!frame.scope.peek(keys.program)) refuseRedactedVariables(frame, code, vars);
  // The SDK is recorded too, so that the program replays alike after the host has withdrawn a tool.
  const start = await frame.scope.child(keys.program).value(() => ({
    seed: randomInt(2 ** 31),
    now: run.services.clock.now(),
    tools: toolset.all.map(({ id, name, source }) => ({ id, name, source })),
    unlisted: toolset.all.filter((tool) => !listed.has(tool)).map(({ name }) => name),
  }));
  const tools = start.tools.map(
    (named) => toolset.find(named.name) ?? { ...engineTool({ ...withdrawn, ...named }), ...named },
  );
  const program = await (await run.services.calls.isolate()).start({
    code,
    vars,
    tools,
    unlisted: start.unlisted,
    seed: start.seed,
    now: start.now,
    signal,
  });
  const parentCallId = frame.scope.ids.callId;
  const calls = new Map<number, ToolCall>();
  const results: Promise<unknown>[] = [];
  const waits: Promise<unknown>[] = [];
  const over = sharedController();
  const arrivals = new MinHeap<Arrival>();
  const suspensions: unknown[] = [];
  const failures: unknown[] = [];
  let inFlight = 0;
  let wake = (): void => {};

  function issueWait(id: number, fields: JsonObject): void {
    const scope = frame.scope.child(`wait[${id}]`);
    const result = programWait({ ...frame, scope, signal: over.signal }, fields);
    waits.push(result);
    expect(id, scope.child(keys.wait), result);
  }

  function issueCall(request: Exclude<ProgramRequest, { type: "wait" }>): void {
    const id = `${parentCallId}.${request.id}`;
    const call: ToolCall =
      request.type === "call"
        ? { id, name: request.tool, input: request.input }
        : { name: "", input: null, ...calls.get(request.call), id };
    calls.set(request.id, call);
    const scope = frame.scope.child(`call[${request.id}]`);
    const options = request.type === "call" ? { requestable: true } : { reason: request.reason || undefined };
    const result = governedCall(within(frame, scope), toolset, call, { caller: "program", parentCallId, ...options });
    results.push(result);
    expect(request.id, scope, result);
  }

  /** Queues a request's result for the program, once it is recorded at `scope`. */
  function expect(id: number, scope: Scope, result: Promise<CallOutcome>): void {
    const arrive = (): void => {
      const { position = 0, time = start.now } = scope.slot.result ?? {};
      arrivals.add({ id, position, time, result });
    };
    // A recorded result is queued at once, so that the time that it takes to read back cannot change the order.
    const isRecorded = scope.slot.result !== undefined;
    if (isRecorded) arrive();
    inFlight++;
    result
      .then(isRecorded ? undefined : arrive, (error) => (isSuspension(error) ? suspensions : failures).push(error))
      .finally(() => {
        inFlight--;
        wake();
      });
  }

  async function nextDelivery(): Promise<Delivery> {
    for (;;) {
      if (failures.length > 0) throw mostUrgent(failures);
      // In a replay, results do not arrive in their recorded order, so all must be in before one is chosen.
      const next = run.oracle && inFlight > 0 ? undefined : arrivals.take();
      if (next) {
        const { output, error } = await next.result;
        return { id: next.id, output, error, now: next.time };
      }
      if (inFlight === 0) throw mostUrgent(suspensions);
      await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  const unfollow = onAbort(signal, () => over.abort(signal.reason));
  try {
    let delivery: Delivery | undefined;
    for (;;) {
      const advanced = program.advance(delivery);
      // A read's result can share a commit with the next call. A write's is in doubt until it is committed.
      if (delivery && !frame.scope.child(`call[${delivery.id}]`).slot.wrote) run.journal.expectAfter(advanced);
      const { requests, outcome } = await advanced;
      for (const request of requests) {
        if (request.type !== "wait") issueCall(request);
        else if (!outcome) issueWait(request.id, request.fields);
      }
      if (outcome) {
        // A call that the program did not wait for is still part of this one. A wait, such as a race's loser, is dropped.
        await allFinished(results);
        return {
          output: outcome.output,
          error: outcome.error,
          logs: outcome.logs.length > 0 ? outcome.logs : undefined,
        };
      }
      delivery = await nextDelivery();
    }
  } finally {
    program.dispose();
    unfollow();
    over.abort();
    await Promise.allSettled([...results, ...waits]);
  }
}

/** A program is given every variable, so only those that its code names count as used. */
function refuseRedactedVariables(frame: Frame, code: string, vars: JsonObject): void {
  if (!/\bvars\b/.test(code)) return;
  for (const [name, value] of Object.entries(vars)) {
    if (code.includes(name)) refuseRedacted(frame, value, `The program did not run: vars.${name} holds`);
  }
}

/** Stands for a tool that the program started with, and that the host no longer has. */
const withdrawn = { description: "", inputSchema: {}, perform: async (): Promise<CallOutcome> => ({}) };
