// Small components that several views use.
import type { Decision } from "@reins/core";
import type { RunSummary } from "@reins/host";
import type { ComponentChildren, JSX } from "preact";
import type { Status } from "../data/tree.ts";
import { Icon, type IconName } from "./icon.tsx";

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      {props.children && <p>{props.children}</p>}
    </div>
  );
}

export function ErrorMessage({ message }: { message: string | undefined }): JSX.Element | null {
  return message === undefined ? null : (
    <p class="callout is-failed" role="alert">
      {message}
    </p>
  );
}

const decisionTones: Record<Decision["decision"], Status> = { allow: "completed", ask: "waiting", deny: "failed" };

export function DecisionBadge({ decision }: { decision: Decision["decision"] }): JSX.Element {
  return <span class={`pill is-${decisionTones[decision]}`}>{decision}</span>;
}

export function ScriptedBadge(): JSX.Element {
  return (
    <span class="pill is-scripted" title="Its replies are fixed, and no model is called.">
      scripted model
    </span>
  );
}

const runStatusTones: Record<RunSummary["status"], Status> = {
  running: "running",
  suspended: "waiting",
  completed: "completed",
  failed: "failed",
  cancelled: "stopped",
};

export function displayStatus(run: Pick<RunSummary, "status" | "abandoned" | "queued">): {
  status: Status;
  label: string;
} {
  if (run.abandoned) return { status: "stopped", label: "abandoned" };
  if (run.queued) return { status: "pending", label: "queued" };
  return { status: runStatusTones[run.status], label: run.status };
}
