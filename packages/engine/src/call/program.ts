import { randomInt } from "node:crypto";
import type { Delivery, JsonObject, ProgramRequest, ToolCall } from "@reins/core";
import type { BodyOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import { type Frame, within } from "../run/frame.ts";
import { allFinished, isSuspension, prevailing } from "../run/halt.ts";
import { governedCall } from "./governed.ts";
import { type CallOutcome, type EngineTool, engineTool, type Toolset } from "./toolset.ts";

const guide = `Run a TypeScript program: the body of an async function with \`sdk\` and \`vars\` in scope. Return the result.
It has no imports, network or files: only the SDK below. Loop, branch and use Promise.all as you need.
A call that needs approval throws an error with the code DENY_REQUESTABLE. Catch it and \`await error.request("why")\`, which waits for a person and gives the call's result, or throws with the code DENIED.`;

/** `run_code`: the one tool through which a program reaches all the others. */
export async function codeTool({ run }: Frame, inner: Toolset, vars: JsonObject): Promise<EngineTool> {
  const names = Object.keys(vars).slice(0, 100).join(", ");
  const types = (await run.services.isolate()).declarations(inner.visible);
  return engineTool({
    name: "run_code",
    description: [guide, names && `vars holds: ${names}.`, types].filter(Boolean).join("\n\n"),
    inputSchema: { type: "object", properties: { code: { type: "string" } }, required: ["code"] },
    ordered: true,
    perform: (frame, input) => runProgram(frame, inner, (input as { code: string }).code, vars),
  });
}

interface Outstanding {
  id: number;
  scope: Scope;
  result: Promise<BodyOf<"tool.completed">>;
}

/**
 * Drives a program to its end. Results reach it in the order in which the journal holds them, so running it again
 * after a crash or a week's wait takes the same turns, even through a `Promise.race`.
 */
async function runProgram(frame: Frame, toolset: Toolset, code: string, vars: JsonObject): Promise<CallOutcome> {
  const { run, signal } = frame;
  // The SDK is recorded too: a tool that the host has since withdrawn must be denied, not missing.
  const start = await frame.scope.child("@program").value(() => ({
    ...{ seed: randomInt(2 ** 31), now: Date.now() },
    tools: toolset.all.map(({ id, name, source }) => ({ id, name, source })),
  }));
  const tools = start.tools.map(
    (named) => toolset.find(named.name) ?? { ...engineTool({ ...withdrawn, ...named }), ...named },
  );
  const program = await (await run.services.isolate()).start({
    code,
    vars,
    tools,
    seed: start.seed,
    now: start.now,
    signal,
  });
  const parentCallId = frame.scope.ids.callId;
  const calls = new Map<number, ToolCall>();
  const waiting = new Set<Outstanding>();
  const stops: unknown[] = [];
  /** Those with a result, latest first. */
  let ready: Outstanding[] = [];
  let wake = (): void => {};
  const positionOf = ({ scope }: Outstanding): number => scope.slot.result?.position ?? -1;

  function issue(request: ProgramRequest): Outstanding {
    const id = `${parentCallId}.${request.id}`;
    const call: ToolCall =
      request.type === "call"
        ? { id, name: request.tool, input: request.input }
        : { name: "", input: null, ...calls.get(request.call), id };
    calls.set(request.id, call);
    const scope = frame.scope.child(`call[${request.id}]`);
    const options = request.type === "call" ? { requestable: true } : { reason: request.reason || undefined };
    const result = governedCall(within(frame, scope), toolset, call, { parentCallId, ...options });
    const outstanding = { id: request.id, scope, result };
    result.catch((error) => waiting.delete(outstanding) && stops.push(error)).finally(() => wake());
    return outstanding;
  }

  async function nextDelivery(issued: Outstanding[]): Promise<Delivery> {
    for (const outstanding of issued) waiting.add(outstanding);
    // What was recorded by an earlier attempt may come before what is ready. What is recorded from now on cannot.
    for (let candidates: Iterable<Outstanding> = ready.length > 0 ? issued : waiting; ; candidates = waiting) {
      const arrived = [...candidates].filter(
        (outstanding) => positionOf(outstanding) >= 0 && waiting.delete(outstanding),
      );
      if (arrived.length > 0) ready = [...ready, ...arrived].sort((a, b) => positionOf(b) - positionOf(a));
      if (stops.some((error) => !isSuspension(error))) throw prevailing(stops);
      const next = ready.pop();
      if (next) {
        const { output, error } = await next.result;
        return { id: next.id, output, error, now: next.scope.slot.result?.time ?? start.now };
      }
      if (waiting.size === 0) throw prevailing(stops);
      await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  const all: Outstanding[] = [];
  try {
    for (let delivery: Delivery | undefined; ; ) {
      const { requests, outcome } = await program.advance(delivery);
      const issued = requests.map(issue);
      for (const outstanding of issued) all.push(outstanding);
      if (outcome) {
        // A call that the program did not wait for is still part of this one.
        await allFinished(all.map(({ result }) => result));
        return {
          output: outcome.output,
          error: outcome.error,
          logs: outcome.logs.length > 0 ? outcome.logs : undefined,
        };
      }
      delivery = await nextDelivery(issued);
    }
  } finally {
    program.dispose();
    await Promise.allSettled(all.map(({ result }) => result));
  }
}

const withdrawn = { description: "", inputSchema: {}, perform: async (): Promise<CallOutcome> => ({}) };
