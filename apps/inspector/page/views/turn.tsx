// One run of a conversation.
import type { EventOf, RunEvent } from "@reins/core";
import type { ConversationRun } from "@reins/host";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { ago, count, escapeInvisible, mainArgument, oneLine, plural } from "../data/format.ts";
import { runLink } from "../data/links.ts";
import type { RunRecord } from "../data/record.ts";
import { formatCost, formatTokens } from "../data/spend.ts";
import { type Line, linesOf } from "../data/thread.ts";
import { type Item, timeTaken } from "../data/tree.ts";
import { displayStatus } from "../parts/common.tsx";
import { describeNote, EntryBody } from "../parts/entry.tsx";
import { FullEvent } from "../parts/full-event.tsx";
import { Icon, iconOf, StatusIcon } from "../parts/icon.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Said } from "../parts/said.tsx";

const linesPerPage = 60;
const maxOpeningMessages = 20;

function Call({ item, runId, now }: { item: Item; runId: string; now: number }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details class="call kind-call" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name={iconOf(item)} />
        <b class="label">{escapeInvisible(item.label)}</b>
        <code class="label">{mainArgument(item.proposal?.input)}</code>
        <span class="quiet">{timeTaken(item, now)}</span>
        <StatusIcon status={item.status} />
      </summary>
      {open && (
        <div class="entry">
          <EntryBody item={item} open />
          <a class="link" href={runLink(runId, "calls", item.address)}>
            {item.children.length > 0 ? "Show all that it did" : "Show it among the calls"}
          </a>
        </div>
      )}
    </details>
  );
}

function Opening({ task: { messages }, caption }: { task: EventOf<"task.started">; caption?: string }): JSX.Element {
  const [limit, setLimit] = useState(maxOpeningMessages);
  return (
    <>
      {messages.length > limit && (
        <button type="button" class="link" onClick={() => setLimit(limit * 4)}>
          Show {plural(messages.length - limit, "earlier message")}
        </button>
      )}
      {messages.slice(-limit).map((message, index) => (
        <Said key={index} message={message} caption={caption} />
      ))}
    </>
  );
}

function Note({ event }: { event: RunEvent }): JSX.Element {
  if (event.type !== "message.received") {
    return <p class={event.type === "task.moved" ? "aside moved" : "aside"}>{describeNote(event)}</p>;
  }
  const caption = `${oneLine(event.by ?? "A person")}, while it worked`;
  return (
    <FullEvent event={event} eager>
      {({ message }) => <Said message={message} caption={caption} />}
    </FullEvent>
  );
}

function Reply({ item: { reply, draft } }: { item: Item }): JSX.Element {
  if (reply) {
    return (
      <FullEvent event={reply} eager>
        {({ message }) => <Said message={message} withoutCalls />}
      </FullEvent>
    );
  }
  return (
    <div class="said by-assistant writing" aria-busy="true">
      {draft ? <Markdown text={draft} /> : <span class="quiet">Thinking</span>}
    </div>
  );
}

function endingOf({ ending, failure }: RunRecord): string | undefined {
  if (failure) return `Failed: ${oneLine(failure.error.message)}`;
  if (ending?.type !== "run.cancelled") return undefined;
  if (ending.continuedBy) return "It had not finished, and was ended by the next message.";
  return ending.by ? `Cancelled by ${oneLine(ending.by)}.` : "Cancelled.";
}

export function Turn({ run, record, now }: { run: ConversationRun; record: RunRecord; now: number }): JSX.Element {
  const [limit, setLimit] = useState(linesPerPage);
  const all = useMemo(() => linesOf(record.root), [record, record.version]);
  // A turn that was cut off by a dead worker is not being written.
  const lines = run.abandoned ? all.filter((line) => line.kind !== "reply" || line.item.reply) : all;
  const question = run.origin?.question;
  const task = lines.findLast((line) => line.kind === "task");
  const move = lines.findLast((line) => line.kind === "note" && line.event.type === "task.moved");
  const movedTo = move?.kind === "note" && move.event.type === "task.moved" ? move.event.runtime : undefined;
  const spend = record.total(run.abandoned);
  const figures = [
    movedTo ?? task?.task.runtime,
    spend.totalTokens > 0 && `${formatTokens(spend)} tokens`,
    Boolean(spend.costUsd) && formatCost(spend),
  ];
  const ending = endingOf(record);

  function draw(line: Line): JSX.Element {
    if (line.kind === "note") return <Note key={line.key} event={line.event} />;
    if (line.kind === "task") {
      const caption = question === undefined ? `Step ${oneLine(line.step.label)}` : undefined;
      return (
        <FullEvent key={line.key} event={line.task} eager>
          {(whole) => <Opening task={whole} caption={caption} />}
        </FullEvent>
      );
    }
    if (line.kind === "reply") return <Reply key={line.key} item={line.item} />;
    return <Call key={line.key} item={line.item} runId={run.id} now={now} />;
  }

  // The question stays in sight, however long the work on it was.
  const first = lines.slice(0, lines.findIndex((line) => line.kind === "task") + 1).slice(-limit);
  const rest = lines.slice(lines.findIndex((line) => line.kind === "task") + 1);
  return (
    <article class="turn" aria-label={`Turn ${run.origin?.turn}`}>
      <header>
        <a href={runLink(run.id, "timeline")} title={`Open ${run.id}`}>
          Turn {count(run.origin?.turn ?? 1)}
        </a>
        <span class="label">{figures.filter(Boolean).join(" · ")}</span>
        <time title={new Date(run.createdAt).toLocaleString()}>{ago(run.createdAt)}</time>
        <StatusIcon {...displayStatus(run)} />
      </header>
      {!task && question && <Said message={{ role: "user", content: [{ type: "text", text: question }] }} />}
      {first.map(draw)}
      {rest.length > limit && (
        <button type="button" class="link" onClick={() => setLimit(limit + 4 * linesPerPage)}>
          Show more of the {count(rest.length - limit)} calls and replies in between
        </button>
      )}
      {rest.slice(-limit).map(draw)}
      {ending && <p class="aside">{ending}</p>}
      {run.unread.map((message, index) => (
        <Said key={index} message={message} caption="Not read yet" />
      ))}
    </article>
  );
}
