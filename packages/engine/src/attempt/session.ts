import { type Approval, type Json, ReinsError, type ToolInfo } from "@reins/core";
import { governedCall } from "../call/governed.ts";
import { codeTool } from "../call/program.ts";
import { type CallOutcome, type Toolset, toolsetOf } from "../call/toolset.ts";
import { type Frame, within } from "../context/frame.ts";
import { Halt, suspend } from "../context/halt.ts";
import { sharedController } from "../context/timing.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { Scope } from "../journal/scope.ts";
import { Variables } from "../language/variables.ts";
import { offerOf } from "../task/offer.ts";
import { hostTools } from "../task/tools.ts";

export interface SessionReply extends CallOutcome {
  /** With the error `APPROVAL_REQUIRED`: what must be answered before the call is repeated. */
  approvals?: Approval[];
}

/** Takes a client's calls, for as long as one attempt at an open run lasts. */
export interface OpenRunSession {
  tools: ToolInfo[];
  call(name: string, input: Json): Promise<SessionReply>;
  /** Cuts reads short, lets writes finish, and ends the attempt. */
  close(): void;
  /** The attempt's work. */
  served: Promise<Json>;
}

/** The suspension of an open run whose client has gone. Only a client can continue it. */
export function waitingForClient(): Halt {
  return suspend("client", "The run is waiting for its client to come back.");
}

/** With `keep` the run is left to be opened again, even if nothing in it is unfinished. */
export async function openSession(outer: Frame, keep: boolean): Promise<OpenRunSession> {
  const { run, scope } = outer;
  const stop = sharedController();
  const frame = { ...outer, signal: stop.signal };
  const toolset = await everyTool(frame);
  const earlier = [...(scope.slot.children?.keys() ?? [])].filter((name) => name.startsWith("call["));
  let count = earlier.length;
  /**
   * Calls that have no result yet, by digest. Repeating such a call continues it, so its approval is used exactly
   * once.
   */
  const unfinished = new Map<string | undefined, Scope>(
    earlier
      .map((name) => scope.child(name))
      .filter((call) => !call.slot.result)
      .map((call) => [call.peek(keys.proposed)?.digest, call]),
  );
  /**
   * The latest call in flight, by digest. Identical calls run one after another, so that two never share a journal
   * key.
   */
  const inFlight = new Map<string, Promise<unknown>>();

  async function perform(name: string, input: Json, digest: string): Promise<SessionReply> {
    if (unfinished.has(digest)) await run.inbox.refresh();
    if (stop.signal.aborted) throw closed(run.id);
    const at = unfinished.get(digest) ?? scope.child(`call[${count++}]`);
    unfinished.set(digest, at);
    try {
      const call = { id: at.path, name, input };
      const { output = null, shown, error, media, logs } = await governedCall(within(frame, at), toolset, call);
      await at.flush();
      unfinished.delete(digest);
      // A server may live for months, and nothing reads a finished call again.
      scope.slot.children?.delete(at.key);
      const result = shown === undefined ? { output } : { output, shown };
      return { ...(error ? { error } : result), ...(media && { media }), ...(logs && { logs }) };
    } catch (error) {
      // A commit that fails stops the attempt, and this session with it.
      await at.flush().catch(() => {});
      const reply = stop.signal.aborted ? undefined : waitingReply(within(frame, at), error);
      if (reply) return reply;
      stop.abort(error);
      throw closed(run.id);
    }
  }

  async function serve(): Promise<Json> {
    const follow = (): void => stop.abort(outer.signal.reason);
    await new Promise((resolve) => {
      stop.signal.addEventListener("abort", resolve);
      outer.signal.addEventListener("abort", follow);
      if (outer.signal.aborted) follow();
    });
    await Promise.all(inFlight.values());
    const { reason } = stop.signal;
    const hasUnfinishedWork =
      run.journal.ledger.pending.size > 0 || [...unfinished.values()].some(({ slot }) => slot.wrote);
    if (reason !== leaving || keep || hasUnfinishedWork) throw reason;
    return { calls: count };
  }

  const leaving = waitingForClient();
  return {
    tools: toolset.visible.flatMap((tool) => {
      const offer = offerOf(tool);
      return offer ? { ...tool, ...offer } : [];
    }),
    served: serve(),
    close: () => stop.abort(leaving),
    call(given, input) {
      const name = toolset.find(given)?.name ?? given;
      const digest = digestOf([name, input]);
      const reply = Promise.resolve(inFlight.get(digest)).then(() => perform(name, input, digest));
      const over = (): unknown => inFlight.get(digest) === turn && inFlight.delete(digest);
      const turn: Promise<unknown> = reply.then(over, over);
      inFlight.set(digest, turn);
      return reply;
    },
  };
}

async function everyTool(frame: Frame): Promise<Toolset> {
  const single = toolsetOf(frame, await hostTools(frame, ["*"]));
  return toolsetOf(frame, [...single.all, await codeTool(frame, single, new Variables())]);
}

/** What would suspend another run holds up only this call. */
function waitingReply({ run, scope }: Frame, error: unknown): SessionReply | undefined {
  if (!(error instanceof Halt) || error.cause.type !== "suspended") return undefined;
  const { reason, message } = error.cause.suspension;
  if (reason !== "approval") return { error: { code: reason === "in-doubt" ? "IN_DOUBT" : "SUSPENDED", message } };
  const approvals = [...run.journal.ledger.pending]
    .filter(([key, { id }]) => `${key}/`.startsWith(`${scope.key}/`) && !run.inbox.answer(id))
    .map(([, approval]) => structuredClone(approval));
  const waits = approvals.map(({ id, tool, reason }) => `${tool} is waiting for approval ${id}: ${reason}`);
  const hint = "Once a person has answered, repeat exactly this call. Nothing that it has done will be done again.";
  return { error: { code: "APPROVAL_REQUIRED", message: waits.join("\n") || message, hint }, approvals };
}

function closed(runId: string): ReinsError {
  return new ReinsError("RUN_CLOSED", `Run ${runId} has stopped taking calls.`, {
    hint: `\`reins show ${runId}\` says why.`,
  });
}
