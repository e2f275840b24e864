// What a notification says. Nearly all of an event's text may be a model's or a stranger's.
import type { Json, NotifyConfig, RunEvent } from "@reins/core";

/** Slack refuses a text object of more than 3,000 characters. */
const maxSlackText = 3000;
const maxTitle = 300;
const slackEntities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
/** Control characters, and those that reorder or hide text. */
const unseen = /[^\P{Cc}\n\t]|[\p{Cf}\p{Cs}]/gu;

export function notificationOf({ format, inspectorUrl }: NotifyConfig, event: RunEvent, runName: string): object {
  const link = inspectorUrl && `${inspectorUrl.replace(/\/+$/, "")}/#/runs/${encodeURIComponent(event.runId)}`;
  const commands = commandsFor(event);
  if (format !== "slack") return { ...event, link, commands };

  const { title, details } = describe(event);
  const heading = `Run ${event.runId} ${title}`;
  const texts = [`${heading}\n${cut(runName, maxTitle)}`, ...details, commands.join("\n")];
  const blocks: object[] = texts.filter((text) => text?.trim()).map((text) => verbatimBlock(text ?? ""));
  if (link) {
    const text = { type: "mrkdwn", text: `<${escapeSlack(link)}|Open it in the inspector>`, verbatim: true };
    blocks.push({ type: "section", text });
  }
  // `text` is what a phone shows, and all that some receivers of this format read.
  const text = fitSlack([heading, details[0], ...commands].flatMap((line) => (line ? cut(line, maxTitle) : [])));
  return { text, blocks, mrkdwn: false, parse: "none", unfurl_links: false, unfurl_media: false };
}

/** Plain text has no markup, mentions or labelled links. */
function verbatimBlock(text: string): object {
  return { type: "section", text: { type: "plain_text", text: fitSlack([text]), emoji: false } };
}

function commandsFor(event: RunEvent): string[] {
  if (event.type !== "approval.requested") return [`reins show ${event.runId}`];
  const { id, kind } = event.approval;
  return [`reins approve ${id}${kind === "input" ? " --response ANSWER" : ""} --resume`, `reins deny ${id} --resume`];
}

function describe(event: RunEvent): { title: string; details: (string | undefined)[] } {
  switch (event.type) {
    case "approval.requested": {
      const { kind, reason, tool, input, preview, expiresAt } = event.approval;
      const title = `${kind === "input" ? "has a question" : "needs approval"}${expiresAt ? ` by ${expiresAt}` : ""}`;
      return { title, details: [reason, tool && `${tool}: ${preview ?? asText(input)}`, tool ? undefined : preview] };
    }
    case "approval.resolved": {
      const answer = event.approved ? "was approved" : "was refused";
      return { title: event.timedOut ? "got no answer in time" : answer, details: [event.approval.reason, event.note] };
    }
    case "run.failed":
      return { title: "failed", details: [event.error.message, event.error.hint] };
    case "step.failed":
      return { title: "has a failed step", details: [`${event.stepId}: ${event.error.message}`] };
    case "run.completed":
      return { title: "completed", details: [asText(event.output)] };
    case "run.suspended":
      return { title: `is suspended (${event.reason})`, details: [event.message] };
    case "run.started":
      return { title: "started", details: [] };
    case "run.cancelled":
      return { title: "was cancelled", details: [event.by && `By ${event.by}`] };
    case "wait.started":
    case "wait.ended": {
      const { signal, until } = event.wait;
      const title = event.type === "wait.started" ? "waits" : "has stopped waiting";
      return { title, details: [signal && `For the signal ${signal}`, until && `Until ${until}`] };
    }
    case "task.moved":
      return { title: "moved a task", details: [`From ${event.from} to ${event.to}`, event.message] };
    default:
      return { title: "has a notice", details: [event.type === "notice" ? event.message : event.type] };
  }
}

function asText(value: Json | undefined): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

function cut(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

function escapeSlack(text: string): string {
  return text.replace(/[&<>]/g, (character) => slackEntities[character] ?? "");
}

/** Escaped, and cut to Slack's limit with a mark, so that nobody approves a command of which they saw only a part. */
function fitSlack(lines: string[]): string {
  const visible = cut(lines.join("\n"), 2 * maxSlackText)
    .replaceAll("\r\n", "\n")
    .replace(unseen, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  // Some receivers of this format take a bare @channel for a mention.
  const escaped = escapeSlack(visible).replace(/@(?=channel|here|everyone|all)/gi, "@\u200b");
  if (escaped.length <= maxSlackText) return escaped;

  const mark = "\n[Cut short. See the run for the rest.]";
  const start = escaped.slice(0, maxSlackText - mark.length).replace(/&[a-z]*$/, "");
  return start.toWellFormed() + mark;
}
