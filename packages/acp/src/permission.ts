// Puts an approval to the editor as a request for permission.
import type {
  PermissionOption,
  RequestPermissionRequest,
  ToolCallContent,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { type Approval, describeTrail } from "@reins/core";
import { fenced } from "./content.ts";
import { describeCall, diffsOfPatch, textContent } from "./tool-calls.ts";

/** Each option's id is its kind. `call` is the call that the editor already shows, if there is one. */
export function permissionRequest(
  approval: Approval,
  call: ToolCallUpdate | undefined,
): Pick<RequestPermissionRequest, "toolCall" | "options"> {
  const { id, tool, input } = approval;
  const described = tool ? describeCall(tool, input) : ({ title: "Start an MCP server", kind: "execute" } as const);
  const toolCall = call ?? { toolCallId: id, ...described, rawInput: input };
  return {
    toolCall: { ...toolCall, status: "pending", content: contentOf(approval, toolCall) },
    options: optionsOf(approval),
  };
}

/** Nothing is cut: nobody should approve what they have not seen. */
function contentOf(approval: Approval, call: ToolCallUpdate): ToolCallContent[] {
  const { preview, input, premises, labels = [] } = approval;
  const reason = [approval.reason, ...labels.map(describeTrail)].join("\n");
  const file = call.kind === "edit" ? call.locations?.[0]?.path : undefined;
  const diffs = file && preview?.startsWith("--- ") ? diffsOfPatch(preview, file) : [];
  if (diffs.length > 0) return [textContent(fenced(reason)), ...diffs];

  const resolved = premises?.resolvedInput;
  const details = [reason, preview];
  if (resolved !== undefined) details.push(`It will run with: ${JSON.stringify(resolved, null, 2)}`);
  else if (preview === undefined) details.push(JSON.stringify(input, null, 2));
  return [textContent(fenced(details.filter(Boolean).join("\n\n")))];
}

function optionsOf({ kind, grantable }: Approval): PermissionOption[] {
  const option = (kind: PermissionOption["kind"], name: string): PermissionOption => ({ optionId: kind, kind, name });
  const options = [option("allow_once", "Allow")];
  if (grantable) options.push(option("allow_always", `Always allow ${grantable.description}`));
  if (kind === "skill") options.push(option("allow_always", "Allow while this session is open"));
  options.push(option("reject_once", "Reject"));
  if (kind === "skill") options.push(option("reject_always", "Reject while this session is open"));
  return options;
}
