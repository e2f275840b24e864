// An approval request as a person sees it: the reason, the preview and the arguments.
import type { Approval } from "@reins/core";
import type { JSX } from "preact";
import { escapeInvisible } from "../data/format.ts";
import { Labels } from "./labels.tsx";
import { Collapsible, Text, type TextFormat, Value } from "./text.tsx";

/** How the engine begins the reason of an approval that replaces an outdated one. */
const askedAgain = /^It is asked again, [^.]*\./;
/** What the engine leaves in the middle of a very long preview. */
const cutMark = /^\[… \d+ bytes cut …\]$/m;

export function isAskedAgain({ kind, reason }: Approval): boolean {
  return kind === "tool" && askedAgain.test(reason);
}

function isDiff({ tool, preview = "" }: Approval): boolean {
  return tool !== "shell" && /^--- .*\n\+\+\+ /.test(preview);
}

function previewFormat(approval: Approval): TextFormat {
  if (isDiff(approval)) return "diff";
  return approval.tool === "shell" ? "command" : "plain";
}

/** Whether the preview holds all that the arguments say. An Action's dry run may leave out anything. */
function previewCoversArguments(approval: Approval): boolean {
  const { tool, input, preview, premises } = approval;
  if (preview === undefined || cutMark.test(preview) || premises?.resolvedInput !== undefined) return false;
  if (tool === "write" || tool === "edit") return isDiff(approval);
  return tool === "shell" && JSON.stringify(input) === JSON.stringify({ command: preview });
}

/** What an approval asks. With `whole`, long texts are shown in full, as they must be for someone who is to answer. */
export function Request({ approval, whole }: { approval: Approval; whole?: boolean }): JSX.Element {
  const { input, reason, preview, premises } = approval;
  const whyAskedAgain = isAskedAgain(approval) ? askedAgain.exec(reason)?.[0] : undefined;
  const resolved = premises?.resolvedInput;
  return (
    <>
      {whyAskedAgain && <p class="callout is-waiting">{whyAskedAgain} Nothing was done on the earlier approval.</p>}
      <Text text={escapeInvisible(reason.slice(whyAskedAgain?.length).trimStart())} format="prose" whole={whole} />
      <Labels title="How the labels arrived" labels={approval.labels} />
      {preview !== undefined && <Text text={preview} format={previewFormat(approval)} whole={whole} />}
      {preview !== undefined && cutMark.test(preview) && (
        <p class="callout is-waiting">This preview is too long, and lacks its middle. The arguments are whole.</p>
      )}
      {input !== undefined && !previewCoversArguments(approval) && (
        <div class="arguments">
          <h4>{resolved === undefined ? "Arguments" : "Arguments as the tool will get them, with its defaults"}</h4>
          <Value value={resolved === undefined ? input : resolved} whole={whole} />
        </div>
      )}
    </>
  );
}

/** The arguments as the model gave them, where the request shows them in another form. */
export function GivenArguments({ approval }: { approval: Approval }): JSX.Element | null {
  if (!previewCoversArguments(approval) && approval.premises?.resolvedInput === undefined) return null;
  return (
    <Collapsible title="Arguments as given">
      <Value value={approval.input} />
    </Collapsible>
  );
}
