import {
  callsOf,
  type ErrorInfo,
  hasCode,
  type Message,
  type ModelReply,
  type ModelRequest,
  type PromptStep,
  ReinsError,
  textOf,
} from "@reins/core";
import { readArtifact, referenceOf } from "../context/artifacts.ts";
import type { Frame } from "../context/frame.ts";
import { errorFrom, errorInfo } from "../context/halt.ts";
import { noticeOnce } from "../context/notices.ts";
import { pace } from "../context/pace.ts";
import type { QuotaGuard, Settle } from "../context/quota.ts";
import type { ResolvedModel } from "../context/services.ts";
import { unlessAborted, withDeadline } from "../context/timing.ts";
import type { BodyOf } from "../journal/record.ts";
import { withCost } from "./accounting.ts";
import { repairLog } from "./repair-log.ts";
import { estimateOf, reserveCall, sizeOf } from "./reservation.ts";
import { withModelRetries } from "./retries.ts";
import { textStream } from "./text-stream.ts";

/** How often a reply with no answer is tried. It is lower than for other failures, since each try is billed. */
const maxNonAnswers = 3;

export function checkRequest({ manifest }: Frame, request: ModelRequest): void {
  const { maxMessagesPerPrompt = Infinity, maxInputBytes } = manifest.limits ?? {};
  const count = request.messages.length + (request.instructions ? 1 : 0);
  if (count > maxMessagesPerPrompt) {
    throw new ReinsError(
      "LIMIT_EXCEEDED",
      `The request has ${count} messages, and limits.maxMessagesPerPrompt is ${maxMessagesPerPrompt}.`,
    );
  }
  if (maxInputBytes !== undefined && sizeOf(request) > maxInputBytes) {
    throw new ReinsError(
      "LIMIT_EXCEEDED",
      `The request is ${sizeOf(request)} bytes, and limits.maxInputBytes is ${maxInputBytes}.`,
    );
  }
}

/** Replaces each reference to an artifact with its content. Messages without one are kept as they are. */
export async function inlineArtifacts(frame: Frame, messages: Message[]): Promise<Message[]> {
  const inlined: Message[] = [];
  for (const message of messages) {
    let { content } = message;
    for (const [index, part] of message.content.entries()) {
      if ((part.type !== "image" && part.type !== "file") || part.artifact === undefined) continue;
      const { artifact: named, ...rest } = part;
      const reference = referenceOf(named);
      const artifact = await readArtifact(frame, reference);
      if (!artifact) throw new ReinsError("ARTIFACT_NOT_FOUND", `This run has no artifact "${reference}".`);
      const data = Buffer.from(artifact.content).toString("base64");
      content = content.with(index, { ...rest, data, mediaType: part.mediaType ?? artifact.mediaType });
    }
    inlined.push(content === message.content ? message : { ...message, content });
  }
  return inlined;
}

function isNoAnswer({ finishReason, finishDetail, message }: ModelReply): boolean {
  if (finishReason !== "other") return false;
  return finishDetail !== undefined || (textOf(message).trim() === "" && callsOf(message).length === 0);
}

function isAcceptedAnyway({ message }: ModelReply, policy: PromptStep["completionPolicy"]): boolean {
  return textOf(message).trim() === "" ? policy?.requireOutput === false : policy?.onTruncation === "accept";
}

/** One model call, as an effect. Of its failures only an overflow is recorded, since the runtime acts on that. */
export async function callModel(
  frame: Frame,
  resolved: ResolvedModel,
  asked: ModelRequest,
  { streamed, completionPolicy }: { streamed: boolean; completionPolicy: PromptStep["completionPolicy"] },
): Promise<ModelReply> {
  const { run, scope } = frame;
  const { model, price } = resolved;
  const request: ModelRequest = {
    ...asked,
    maxOutputTokens:
      asked.maxOutputTokens && resolved.maxOutputTokens
        ? Math.min(asked.maxOutputTokens, resolved.maxOutputTokens)
        : (asked.maxOutputTokens ?? resolved.maxOutputTokens),
    providerOptions: resolved.options,
  };
  const once = async (): Promise<ModelReply> => {
    frame.signal.throwIfAborted();
    scope.note({ type: "model.started", model: model.id });
    await scope.flush();
    const stream = textStream(run);
    const onText = (text: string): void => {
      if (streamed) stream.write(scope, text);
    };
    const idleMs = run.services.limits.modelIdleMs;
    const repairs = repairLog(frame, model.id);
    const send = async (signal: AbortSignal): Promise<ModelReply> => {
      signal.throwIfAborted();
      const reply = await unlessAborted(signal, model.call(request, { signal, onText, idleMs, repairs }));
      stream.end();
      return reply;
    };
    const ms = frame.manifest.limits?.providerTimeoutMs;
    const error = (): ReinsError =>
      new ReinsError("MODEL_TIMEOUT", `${model.id} took more than limits.providerTimeoutMs, ${ms} ms.`);
    return ms === undefined ? send(frame.signal) : withDeadline(frame.signal, { ms, error }, send);
  };

  let settle: Settle | undefined;
  /** Each try has a reservation of its own, so none is held while a provider asks to be left alone. */
  const onceWithin = async (quotas: QuotaGuard): Promise<ModelReply> => {
    settle = await reserveCall(frame, quotas, { model: model.id, price, request });
    try {
      return await once();
    } catch (error) {
      await settle();
      throw error;
    }
  };

  let nonAnswers = 0;
  const untilAnswered = async (): Promise<BodyOf<"model.completed">> => {
    if (nonAnswers > 0) run.budget.check();
    const { quotas } = run;
    const reply = await run.modelCalls(quotas ? () => onceWithin(quotas) : once);
    await pace();
    const { message, finishReason, finishDetail = "", usage } = reply;
    const priced = withCost(frame, model.id, usage, price);
    const body = { type: "model.completed", model: model.id, message, finishReason, usage: priced } as const;
    if (finishReason === "content-filter" && finishDetail) {
      noticeOnce(frame, "warning", `${model.id} withheld its answer. ${finishDetail}`);
    }
    if (!isNoAnswer(reply)) return body;
    if (isAcceptedAnyway(reply, completionPolicy)) {
      noticeOnce(
        frame,
        "warning",
        `${model.id} may not have finished, which the step's completionPolicy accepts. ${finishDetail}`,
      );
      return body;
    }
    // It was paid for, so it is counted. It is not this call's result, so a resume asks again.
    scope.child("discarded").note(body);
    await settle?.();
    nonAnswers++;
    throw new ReinsError("MODEL_NO_ANSWER", `${model.id} gave no answer. ${finishDetail}`.trim(), {
      hint: "Resume the run to ask again. If it keeps happening, use another model, or reword the task.",
      retry: nonAnswers < maxNonAnswers ? {} : undefined,
    });
  };

  if (run.oracle) checkRequest(frame, request);
  let release = (): void => {};
  try {
    const body = await scope.effect<BodyOf<"model.completed" | "value">>(async () => {
      checkRequest(frame, request);
      release = await run.budget.reserve(() => estimateOf(request, price), frame.signal);
      try {
        return await withModelRetries(frame, model.id, untilAnswered);
      } catch (error) {
        if (!hasCode(error, "CONTEXT_OVERFLOW")) throw error;
        return { type: "value", value: errorInfo(error, "CONTEXT_OVERFLOW") };
      }
    });
    if (body.type === "value") throw errorFrom(body.value as ErrorInfo);
    return { message: body.message, finishReason: body.finishReason, usage: body.usage };
  } finally {
    release();
    if (settle) await settle();
  }
}
