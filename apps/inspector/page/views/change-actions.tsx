// Undo, Redo and Apply. Each shows what it would do to the workspace, and does it only when that is confirmed.
// Making a branch of a worktree changes no file in the workspace, so it needs no confirmation.
import type { ApplyResult, FolderChanges, RunChanges, UndoResult } from "@reins/host";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { post, runPath } from "../data/api.ts";
import { escapeInvisible, plural } from "../data/format.ts";
import { useAction } from "../data/hooks.ts";
import { ErrorMessage } from "../parts/common.tsx";
import { LeftOut, PlannedFiles } from "../parts/files.tsx";

interface Operation {
  label: string;
  /** Starts the line that says what was done. */
  done: string;
  route: "undo" | "apply";
  body: object;
}

type Result = UndoResult | ApplyResult;

interface Props {
  changes: RunChanges;
  /** The workspace or worktree that is shown. Its `path` is its owner's place in the run, not a path on disk. */
  folder: FolderChanges;
  /** The selected call's path in the run, such as `fix/turn[2]/call[0]`, if it is one that changed files. */
  call: string | undefined;
  onDone(): void;
}

function operationsFor({ changes, folder, call }: Props): Operation[] {
  const operations: Operation[] = [];
  if (changes.canApply && folder.worktree && !folder.applied) {
    operations.push({ label: "Apply", done: "Applied", route: "apply", body: { from: folder.path } });
  }
  if (changes.canUndo) operations.push({ label: "Undo", done: "Undone", route: "undo", body: {} });

  const selected = folder.calls.findIndex(({ path }) => path === call);
  const hasLaterCalls = selected >= 0 && folder.calls.slice(selected + 1).some(({ state }) => state === "in-workspace");
  if (changes.canUndo && hasLaterCalls) {
    operations.push({ label: "Undo what came after", done: "Undone", route: "undo", body: { to: call } });
  }
  if (changes.canRedo) operations.push({ label: "Redo", done: "Redone", route: "undo", body: { redo: true } });
  return operations;
}

export function ChangeActions(props: Props): JSX.Element {
  const { changes, folder, onDone } = props;
  const { busy, error, run } = useAction();
  const [proposal, setProposal] = useState<{ operation: Operation; plan: Result }>();
  const [outcome, setOutcome] = useState<{ text: string; result: Result }>();

  async function propose(operation: Operation): Promise<void> {
    setOutcome(undefined);
    const plan = await post<Result>(runPath(changes.runId, operation.route), { ...operation.body, dryRun: true });
    setProposal({ operation, plan });
  }

  async function carryOut({ route, body, done }: Operation): Promise<void> {
    setProposal(undefined);
    const result = await post<Result>(runPath(changes.runId, route), body);
    setOutcome({ text: `${done}: ${plural(result.files.length, "file")} changed in the workspace.`, result });
    onDone();
  }

  async function makeBranch(branch: string): Promise<void> {
    setOutcome(undefined);
    const result = await post<ApplyResult>(runPath(changes.runId, "apply"), { from: folder.path, branch });
    setOutcome({ text: `Made the branch ${result.branches.map(({ name }) => name).join(", ")}.`, result });
    onDone();
  }

  function onBranchSubmit(event: JSX.TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const branch = String(new FormData(event.currentTarget).get("branch")).trim();
    void run(() => makeBranch(branch));
  }

  if (proposal) {
    const { operation, plan } = proposal;
    return (
      <>
        <p>This would change {plural(plan.files.length, "file")} in your workspace:</p>
        <PlannedFiles files={plan.files} uncertain={"uncertain" in plan ? plan.uncertain : []} />
        <LeftOut files={plan.leftOut} />
        <div class="actions">
          <button type="button" class="button" onClick={() => setProposal(undefined)}>
            Cancel
          </button>
          <button type="button" class="button primary" onClick={() => run(() => carryOut(operation))}>
            Confirm: {operation.label}
          </button>
        </div>
      </>
    );
  }

  return (
    <>
      <div class="actions">
        {operationsFor(props).map((operation) => (
          <button
            key={operation.label}
            type="button"
            class="button"
            disabled={busy}
            onClick={() => run(() => propose(operation))}
          >
            {operation.label}
          </button>
        ))}
        {folder.worktree && (changes.canApply || folder.applied) && (
          <form class="actions" onSubmit={onBranchSubmit}>
            <input name="branch" aria-label="Branch" placeholder="Name of a new branch" required />
            <button type="submit" class="button" disabled={busy}>
              Make a branch
            </button>
          </form>
        )}
      </div>
      <ErrorMessage message={error && escapeInvisible(error)} />
      {outcome && (
        <>
          <output class="callout is-completed">{outcome.text}</output>
          <LeftOut files={outcome.result.leftOut} />
        </>
      )}
    </>
  );
}
