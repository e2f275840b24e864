import type { EventOf, Json, Message, Part, RunEvent } from "@reins/core";
import type { JSX } from "preact";
import { asText, count, duration, fieldOf, gist, plural, revealed } from "../data/format.ts";
import { costIn, tokensIn } from "../data/spend.ts";
import { type Item, timeTaken } from "../data/tree.ts";
import { Icon, iconOf, StatusIcon } from "./icon.tsx";
import { Request } from "./request.tsx";
import { Verdict } from "./small.tsx";
import { Fold, Text, Value } from "./text.tsx";
import { Whole } from "./whole.tsx";

const mostNotes = 20;

function Content({ part }: { part: Part }): JSX.Element | null {
  switch (part.type) {
    case "text":
      return part.text ? <Text text={part.text} look="prose" /> : null;
    case "json":
      return <Value value={part.value} />;
    case "reasoning":
      return (
        <Fold title="Reasoning">
          <Text text={part.text ?? "The provider keeps it encrypted."} look="prose" />
        </Fold>
      );
    case "image":
    case "file":
      return <p class="quiet">Attached: {part.mediaType ?? part.type}</p>;
    default:
      return null;
  }
}

function Said({ message }: { message: Message }): JSX.Element {
  return (
    <div class={`said by-${message.role}`}>
      {message.content?.map((part, at) => (
        <Content key={at} part={part} />
      ))}
    </div>
  );
}

function Task({ task }: { task: EventOf<"task.started"> }): JSX.Element {
  const said = task.messages.map((message, at) => <Said key={at} message={message} />);
  return (
    <>
      {task.instructions && (
        <Fold title="Instructions">
          <Text text={task.instructions} look="plain" />
        </Fold>
      )}
      {task.tools && (
        <Fold title={`${plural(task.tools.length, "tool")} on offer`}>
          <Text text={task.tools.join(", ")} look="plain" />
        </Fold>
      )}
      {said.length > 3 && <Fold title={plural(said.length - 1, "earlier message")}>{said.slice(0, -1)}</Fold>}
      {said.length > 3 ? said.at(-1) : said}
    </>
  );
}

function sentenceOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case "approval.resolved": {
      const verdict = `${event.approved ? "Approved" : "Denied"}${event.by ? ` by ${event.by}` : ""}`;
      const answer = event.response === undefined ? "" : ` The answer: ${asText(event.response)}`;
      return `${verdict} at ${new Date(event.respondedAt).toLocaleString()}.${event.note ? ` “${event.note}”` : ""}${answer}`;
    }
    case "step.retrying":
    case "model.retrying":
      return `Try ${event.attempt} follows in ${duration(event.delayMs)}. ${event.error.message}`;
    case "context.compacted":
      return `The context was compacted from ${count(event.tokensBefore)} to ${plural(event.tokensAfter, "token")}.`;
    case "webhook.started":
      return `${event.method} ${event.url}`;
    case "notice":
      return event.message;
    default:
      return undefined;
  }
}

export function Notes({ item }: { item: Item }): JSX.Element {
  const shown = item.notes.slice(-mostNotes).map((event) => {
    if (event.type === "approval.requested") {
      return (
        <Fold key={event.seq} title="What was asked">
          <Whole event={event}>{({ approval }) => <Request approval={approval} />}</Whole>
        </Fold>
      );
    }
    const tone = event.type !== "approval.resolved" ? "pending" : event.approved ? "completed" : "failed";
    return (
      <p key={event.seq} class={`callout is-${tone}`}>
        {sentenceOf(event)}
      </p>
    );
  });
  const left = item.notes.length - shown.length;
  return (
    <>
      {left > 0 && <p class="quiet">{plural(left, "earlier note")} left out: see reins events.</p>}
      {shown}
    </>
  );
}

function Input({ tool, input, open }: { tool: string; input: Json; open: boolean }): JSX.Element {
  const program = tool === "run_code" ? fieldOf(input, "code") : undefined;
  if (program !== undefined) return <Text text={program} look="code" />;
  return (
    <Fold title="Arguments" open={open}>
      <Value value={input} />
    </Fold>
  );
}

function Outcome({ event, open }: { event: NonNullable<Item["outcome"]>; open: boolean }): JSX.Element {
  const error = event.type === "step.completed" ? undefined : event.error;
  const call = event.type === "tool.completed" ? event : undefined;
  return (
    <>
      {call?.logs && (
        <Fold title="Console">
          <Text text={call.logs.join("\n")} look="plain" />
        </Fold>
      )}
      {error && (
        <p class={`callout is-${error.code === "DENY_REQUESTABLE" ? "waiting" : "failed"}`}>
          <code>{error.code}</code> {error.message} {error.hint}
        </p>
      )}
      {event.type !== "step.failed" && event.output !== undefined && (
        <Fold title={call?.dryRun ? "Dry run: nothing changed" : call ? "Result" : "Output"} open={open}>
          <Value value={event.output} />
        </Fold>
      )}
    </>
  );
}

function subtitleOf({ kind, type, task, proposal, reply }: Item): string {
  if (task) return [kind === "call" ? "delegate" : type, task.expert, task.runtime].filter(Boolean).join(" · ");
  if (proposal) return proposal.tool === "run_code" ? "program" : gist(proposal.input);
  if (reply && reply.finishReason !== "stop" && reply.finishReason !== "tool-calls") return reply.finishReason;
  return type ?? "";
}

interface Props {
  item: Item;
  now: number;
  /** Unfolds its arguments and its result. */
  open: boolean;
  link: string;
}

/** One item of a run, without its children. */
export function Entry({ item, now, open, link }: Props): JSX.Element {
  const { kind, task, proposal, decision, reply, draft, outcome, spend } = item;
  const repeatsReply = task !== undefined && item.status === "completed";
  const figures = [
    spend.totalTokens > 0 && `${tokensIn(spend)} ${spend.totalTokens === 1 ? "token" : "tokens"}`,
    Boolean(spend.costUsd) && costIn(spend),
    timeTaken(item, now),
  ];
  return (
    <article class={`entry kind-${kind}`}>
      <header>
        <span class="badge">
          <Icon name={iconOf(item)} />
        </span>
        <h3>
          <a href={link}>{revealed(item.label)}</a>
        </h3>
        <span class="subtitle">{subtitleOf(item)}</span>
        <span class="figures">{figures.filter(Boolean).join(" · ")}</span>
        <StatusIcon status={item.status} />
      </header>
      <div class="body">
        {decision && (
          <p class="ruling">
            <Verdict decision={decision.decision} /> <code>{decision.rule}</code> {decision.reason}
            {decision.constraints && <code> {JSON.stringify(decision.constraints)}</code>}
          </p>
        )}
        {proposal && (
          <Whole event={proposal}>{({ tool, input }) => <Input tool={tool} input={input} open={open} />}</Whole>
        )}
        {task && <Whole event={task}>{(whole) => <Task task={whole} />}</Whole>}
        {reply && <Whole event={reply}>{({ message }) => <Said message={message} />}</Whole>}
        {kind === "turn" && !reply && (draft || item.status === "running") && (
          <div class={`text prose ${item.status === "running" ? "streaming" : ""}`}>
            <pre>{draft}</pre>
          </div>
        )}
        <Notes item={item} />
        {outcome && !repeatsReply && <Whole event={outcome}>{(whole) => <Outcome event={whole} open={open} />}</Whole>}
      </div>
    </article>
  );
}
