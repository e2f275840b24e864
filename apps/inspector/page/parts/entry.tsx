import type { EventOf, Json, Message, Part, RunEvent } from "@reins/core";
import type { JSX } from "preact";
import { asText, count, duration, escapeInvisible, fieldOf, mainArgument, oneLine, plural } from "../data/format.ts";
import { formatCost, formatTokens } from "../data/spend.ts";
import { type Item, timeTaken } from "../data/tree.ts";
import { DecisionBadge } from "./common.tsx";
import { FullEvent } from "./full-event.tsx";
import { Icon, iconOf, StatusIcon } from "./icon.tsx";
import { Labels } from "./labels.tsx";
import { Request } from "./request.tsx";
import { Collapsible, Text, Value } from "./text.tsx";

const maxNotes = 20;
const maxFilesInNote = 5;

function PartView({ part }: { part: Part }): JSX.Element | null {
  switch (part.type) {
    case "text":
      return part.text ? <Text text={part.text} format="prose" /> : null;
    case "json":
      return <Value value={part.value} />;
    case "reasoning":
      return (
        <Collapsible title="Reasoning">
          <Text text={part.text ?? "The provider keeps it encrypted."} format="prose" />
        </Collapsible>
      );
    case "image":
    case "file":
      return <p class="quiet">Attached: {part.mediaType ?? part.type}</p>;
    default:
      return null;
  }
}

function MessageView({ message }: { message: Message }): JSX.Element {
  return (
    <div class={`message by-${message.role}`}>
      {message.content?.map((part, index) => (
        <PartView key={index} part={part} />
      ))}
    </div>
  );
}

function Task({ task }: { task: EventOf<"task.started"> }): JSX.Element {
  const messages = task.messages.map((message, index) => <MessageView key={index} message={message} />);
  return (
    <>
      {task.instructions && (
        <Collapsible title="Instructions">
          <Text text={task.instructions} format="plain" />
        </Collapsible>
      )}
      {task.tools && (
        <Collapsible title={`${plural(task.tools.length, "tool")} on offer`}>
          <Text text={task.tools.join(", ")} format="plain" />
        </Collapsible>
      )}
      {messages.length > 3 && (
        <Collapsible title={plural(messages.length - 1, "earlier message")}>{messages.slice(0, -1)}</Collapsible>
      )}
      {messages.length > 3 ? messages.at(-1) : messages}
    </>
  );
}

function describeWait({ wait: { signal, until } }: EventOf<"wait.started">): string {
  const what = signal === undefined ? "" : ` for the signal “${signal}”`;
  return `Waits${what}${until === undefined ? "" : ` until ${new Date(until).toLocaleString()}`}.`;
}

function describeAnswer(answer: EventOf<"approval.resolved">): string {
  const { approved, by, grant, timedOut, respondedAt, note, response } = answer;
  if (timedOut) return `Expired with no answer at ${new Date(respondedAt).toLocaleString()}.`;
  let text = approved ? "Approved" : "Denied";
  if (grant) text += ` by the grant ${grant}`;
  else if (by) text += ` by ${by}`;
  text += ` at ${new Date(respondedAt).toLocaleString()}.`;
  if (note) text += ` “${note}”`;
  if (response !== undefined) text += ` The answer: ${asText(response)}`;
  return text;
}

function describeChanges({ files }: EventOf<"workspace.changed">): string {
  const named = files.slice(0, maxFilesInNote).map(({ change, path }) => `${change} ${oneLine(path)}`);
  const more = files.length > named.length ? ", and more: see Changes" : "";
  return `Files: ${named.join(", ")}${more}`;
}

/** Returns nothing for a type of event that the page does not know. */
export function describeNote(event: RunEvent): string | undefined {
  switch (event.type) {
    case "approval.resolved":
      return describeAnswer(event);
    case "message.received": {
      const said = event.message.content.map((part) => (part.type === "text" ? part.text : `[${part.type}]`));
      return `${event.by ?? "A person"} said: ${said.join(" ")}`;
    }
    case "wait.started":
      return describeWait(event);
    case "wait.ended":
      if (event.received) return `The signal was sent at ${new Date(event.received.sentAt).toLocaleString()}.`;
      return event.timedOut ? "No signal came in time." : "Its time came.";
    case "step.retrying":
    case "model.retrying":
      return `Try ${event.attempt} follows in ${duration(event.delayMs)}. ${event.error.message}`;
    case "context.compacted":
      return `The context was compacted from ${count(event.tokensBefore)} to ${plural(event.tokensAfter, "token")}.`;
    case "task.moved":
      return `The task was moved from ${event.from} to ${event.to}. ${event.message ?? ""}`.trim();
    case "webhook.started":
      return `${event.method} ${event.url}`;
    case "workspace.changed":
      return describeChanges(event);
    case "network.decided":
      return event.decision === "allow" ? `Allowed ${event.host}, by ${event.rule}.` : `Refused: ${event.reason}`;
    case "notice":
      return event.message;
    default:
      return undefined;
  }
}

function Note({ event }: { event: RunEvent }): JSX.Element {
  if (event.type === "approval.requested") {
    return (
      <Collapsible title="What was asked">
        <FullEvent event={event}>{({ approval }) => <Request approval={approval} />}</FullEvent>
      </Collapsible>
    );
  }

  const text = describeNote(event);
  if (text === undefined) {
    return (
      <Collapsible title={event.type}>
        <FullEvent event={event}>{(whole) => <Text text={JSON.stringify(whole, null, 2)} format="code" />}</FullEvent>
      </Collapsible>
    );
  }

  let tone = "pending";
  if (event.type === "approval.resolved") tone = event.approved ? "completed" : "failed";
  if (event.type === "network.decided") tone = event.decision === "allow" ? "completed" : "failed";
  return <p class={`callout is-${tone}`}>{text}</p>;
}

export function Notes({ item }: { item: Item }): JSX.Element {
  const shown = item.notes.slice(-maxNotes).map((event) => <Note key={event.seq} event={event} />);
  const hiddenCount = item.notes.length - shown.length;
  return (
    <>
      {hiddenCount > 0 && <p class="quiet">{plural(hiddenCount, "earlier note")} left out: see reins events.</p>}
      {shown}
    </>
  );
}

function Input({ tool, input, open }: { tool: string; input: Json; open: boolean }): JSX.Element {
  const program = tool === "run_code" ? fieldOf(input, "code") : undefined;
  if (program !== undefined) return <Text text={program} format="code" />;
  return (
    <Collapsible title="Arguments" open={open}>
      <Value value={input} />
    </Collapsible>
  );
}

function Outcome({ event, open }: { event: NonNullable<Item["outcome"]>; open: boolean }): JSX.Element {
  const error = event.type === "step.completed" ? undefined : event.error;
  const call = event.type === "tool.completed" ? event : undefined;
  let title = call ? "Result" : "Output";
  if (call?.dryRun) title = "Dry run: nothing changed";
  return (
    <>
      {call?.logs && (
        <Collapsible title="Console">
          <Text text={call.logs.join("\n")} format="plain" />
        </Collapsible>
      )}
      {error && (
        <p class={`callout is-${error.code === "DENY_REQUESTABLE" ? "waiting" : "failed"}`}>
          <code>{error.code}</code> {error.message} {error.hint}
        </p>
      )}
      {event.type !== "step.failed" && event.output !== undefined && (
        <Collapsible title={title} open={open}>
          <Value value={event.output} />
        </Collapsible>
      )}
    </>
  );
}

function subtitleOf({ kind, type, task, proposal, reply }: Item): string {
  if (task) return [kind === "call" ? "delegate" : type, task.expert, task.runtime].filter(Boolean).join(" · ");
  if (proposal) return proposal.tool === "run_code" ? "program" : mainArgument(proposal.input);
  if (reply && reply.finishReason !== "stop" && reply.finishReason !== "tool-calls") return reply.finishReason;
  return type ?? "";
}

interface Props {
  item: Item;
  now: number;
  /** Whether the arguments and the result start expanded. */
  open: boolean;
  link: string;
}

export function EntryBody({ item, open }: Pick<Props, "item" | "open">): JSX.Element {
  const { kind, task, proposal, decision, reply, draft, outcome } = item;
  // The output of a completed task is the model's last reply, which has an entry of its own.
  const repeatsReply = task !== undefined && item.status === "completed";
  return (
    <div class="body">
      {decision && (
        <p class="decision-line">
          <DecisionBadge decision={decision.decision} /> <code>{decision.rule}</code> {decision.reason}
          {decision.constraints && <code> {JSON.stringify(decision.constraints)}</code>}
        </p>
      )}
      <Labels title="Holds" labels={(decision ?? task)?.labels} />
      {proposal && (
        <FullEvent event={proposal}>{({ tool, input }) => <Input tool={tool} input={input} open={open} />}</FullEvent>
      )}
      {task && <FullEvent event={task}>{(whole) => <Task task={whole} />}</FullEvent>}
      {reply && <FullEvent event={reply}>{({ message }) => <MessageView message={message} />}</FullEvent>}
      {kind === "turn" && !reply && (draft || item.status === "running") && (
        <div class={`text prose ${item.status === "running" ? "streaming" : ""}`}>
          <pre>{draft}</pre>
        </div>
      )}
      <Notes item={item} />
      {outcome && !repeatsReply && (
        <FullEvent event={outcome}>{(whole) => <Outcome event={whole} open={open} />}</FullEvent>
      )}
      <Labels title={kind === "call" ? "Its result brings" : "Its output holds"} labels={outcome?.labels} />
    </div>
  );
}

/** One item of a run, without its children. */
export function Entry({ item, now, open, link }: Props): JSX.Element {
  const { kind, spend } = item;
  const figures = [
    spend.totalTokens > 0 && `${formatTokens(spend)} ${spend.totalTokens === 1 ? "token" : "tokens"}`,
    Boolean(spend.costUsd) && formatCost(spend),
    timeTaken(item, now),
  ];
  return (
    <article class={`entry kind-${kind}`}>
      <header>
        <span class="badge">
          <Icon name={iconOf(item)} />
        </span>
        <h3>
          <a href={link}>{escapeInvisible(item.label)}</a>
        </h3>
        <span class="subtitle">{subtitleOf(item)}</span>
        <span class="figures">{figures.filter(Boolean).join(" · ")}</span>
        <StatusIcon status={item.status} />
      </header>
      <EntryBody item={item} open={open} />
    </article>
  );
}
