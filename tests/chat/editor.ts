// An editor: the protocol's own client, over the standard streams of `reins acp`.
import { join } from "node:path";
import { PassThrough, Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, type RequestPermissionRequest } from "@agentclientprotocol/sdk";
import { command, project, reins, repository, start } from "../support/cli.ts";

const { session } = methods.agent;

/** `choose` gives the id of an option, or nothing for `cancelled`. */
type Choose = (request: RequestPermissionRequest) => string | undefined | Promise<string | undefined>;

/** With `fill`, the editor has forms. */
export async function openEditor(
  env: Record<string, string>,
  args: string[] = [],
  choose: Choose = () => undefined,
  fill = undefined,
) {
  // Editors need not start an agent in the project.
  const started = start(["acp", ...args], { cwd: project(), env });
  const bytes = started.child.stdout.pipe(new PassThrough());
  const updates = [];
  const asked: RequestPermissionRequest[] = [];

  const { agent } = client({ name: "test" })
    .onNotification(methods.client.session.update, ({ params }) => void updates.push(params.update))
    .onRequest(methods.client.session.requestPermission, async ({ params }) => {
      asked.push(params);
      const optionId = await choose(params);
      return { outcome: optionId ? { outcome: "selected", optionId } : { outcome: "cancelled" } };
    })
    .onRequest(methods.client.elicitation.create, ({ params }) => fill(params))
    .connect(ndJsonStream(Writable.toWeb(started.child.stdin), Readable.toWeb(bytes)));
  const clientInfo = { name: "test-editor", version: "1" };
  const clientCapabilities = fill && { elicitation: { form: {} } };
  const initialized = await agent.request(methods.agent.initialize, {
    protocolVersion: 1,
    clientInfo,
    clientCapabilities,
  });

  return {
    agent,
    initialized,
    updates,
    asked,
    open: async (cwd: string, mcpServers = []) => (await agent.request(session.new, { cwd, mcpServers })).sessionId,
    load: (sessionId: string, cwd: string) => agent.request(session.load, { sessionId, cwd, mcpServers: [] }),
    async prompt(sessionId: string, said: string | object[]) {
      const prompt = typeof said === "string" ? [{ type: "text", text: said }] : said;
      return (await agent.request(session.prompt, { sessionId, prompt })).stopReason;
    },
    cancel: (sessionId: string) => agent.notify(session.cancel, { sessionId }),
    quit() {
      started.child.stdin.end();
      return started.result;
    },
    kill() {
      started.child.kill("SIGKILL");
      return started.result;
    },
  };
}

/** What an editor shows: adjoining chunks as one message, and each call in its last state. */
export function threadOf(updates) {
  const thread = [];
  for (const { sessionUpdate, ...fields } of updates) {
    const from = /^(user|agent)_message_chunk$/.exec(sessionUpdate)?.[1];
    const text = fields.content?.text ?? `[${fields.content?.type}]`;
    const last = thread.at(-1);
    if (from && last && from in last) last[from] += text;
    else if (from) thread.push({ [from]: text });
    else if (sessionUpdate === "tool_call") thread.push(fields);
    else if (sessionUpdate === "tool_call_update")
      Object.assign(
        thread.find(({ toolCallId }) => toolCallId === fields.toolCallId),
        fields,
      );
  }
  return thread;
}

/** Runs the real client `acpx`, with `reins acp` as its agent. `sessions close` ends the agent that a prompt leaves. */
export function acpx(where: { cwd: string; env: Record<string, string> }, agentArgs: string[], ...args: string[]) {
  const agent = [...command, "acp", ...agentArgs].map((word) => JSON.stringify(word)).join(" ");
  const cli = join(repository, "tests/node_modules/acpx/dist/cli.js");
  return reins(["--agent", agent, "--ttl", "30", ...args], {
    cwd: where.cwd,
    env: where.env,
    command: [process.execPath, cli],
  });
}
