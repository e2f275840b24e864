// An MCP server's question as a form in the editor. The server's call stays open meanwhile.
import { type AgentContext, type ElicitationSchema, methods } from "@agentclientprotocol/sdk";
import type { Approval, Json } from "@reins/core";

/** Gives nothing if the form is closed with no answer, so the question stays pending. */
export async function askInForm(
  client: AgentContext,
  about: { sessionId: string; toolCallId?: string },
  { reason, schema }: Approval,
  signal: AbortSignal,
): Promise<{ approved: boolean; response?: Json } | undefined> {
  const reply = await client.request(
    methods.client.elicitation.create,
    { ...about, mode: "form", message: reason, requestedSchema: schema as ElicitationSchema },
    { cancellationSignal: signal },
  );
  if (reply.action === "decline") return { approved: false };
  return reply.action === "accept" ? { approved: true, response: (reply.content ?? {}) as Json } : undefined;
}
