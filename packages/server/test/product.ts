// A real host behind a real handler, with a scripted model. A request says who it is from in the header `x-user`.
import { once } from "node:events";
import { createServer } from "node:http";
import { createHost } from "@reins/host";
import { createHandler, toNodeHandler } from "@reins/server";
import { scriptedModel } from "@reins/testkit";
import { AbstractChat, DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { onTestFinished } from "vitest";
import { project } from "../../../tests/support/cli.ts";

export const users = {
  ann: { principal: { id: "ann", tenant: "acme" } },
  bob: { principal: { id: "bob", tenant: "acme" } },
  annForCy: { principal: { id: "ann", tenant: "acme", actsFor: "cy" } },
  annAtGlobex: { principal: { id: "ann", tenant: "globex" } },
  annWithNoTenant: { principal: { id: "ann" } },
  boss: { principal: { id: "the-boss", tenant: "acme" }, scope: "tenant" },
  bossAtGlobex: { principal: { id: "the-boss", tenant: "globex" }, scope: "tenant" },
};

export const support = { key: "support", instruction: "SECRET-INSTRUCTION", tools: ["orders.*", "read"] };
export const refundCall = { name: "orders__refund", input: { id: "A1" } };
export const lookUpCall = { name: "orders__get", input: { id: "A1" } };
export const bossApproves = ({ caller }) => caller.principal.id === "the-boss";

/** Refunds when asked to, and otherwise repeats what it was told. */
export function shopScript({ prompt, messages }) {
  if (messages.at(-1).role === "tool") return "Done.";
  return prompt === "refund" ? { text: "One moment.", calls: [refundCall] } : `You said: ${prompt}`;
}

export async function listenTo(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function product({ script = shopScript, hostOptions = {}, callers = {}, files = {}, ...options } = {}) {
  const root = project(files);
  const model = scriptedModel(script);
  const refunds = [];
  const actions = [
    { name: "orders.get", kind: "read", run: ({ id }) => ({ id, cents: 4200 }) },
    { name: "orders.refund", kind: "write", run: ({ id }, { idempotencyKey }) => refunds.push({ id, idempotencyKey }) },
  ];
  const host = await createHost({
    store: "memory:",
    workspace: root,
    models: { default: model },
    actions,
    ...hostOptions,
  });
  const errors = [];
  const handle = createHandler(host, {
    agents: { support },
    authenticate: (request) => ({ ...users, ...callers })[request.headers.get("x-user")],
    onError: (error) => errors.push(error),
    ...options,
    limits: { waitMs: 0, ...options.limits },
  });
  onTestFinished(async () => {
    await handle.close();
    await host.close();
  });
  const url = await listenTo(toNodeHandler(handle));
  return { root, host, model, refunds, errors, handle, url, as: (user) => clientOf(url, user) };
}

export function clientOf(url, user) {
  async function send(method, path, body, headers) {
    const response = await fetch(`${url}/api/${path}`, {
      method,
      headers: { "x-user": user, "content-type": "application/json", ...headers },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  const get = (path) => send("GET", path);
  const post = (path, body = {}, headers = {}) => send("POST", path, body, headers);
  return {
    send,
    get,
    post,
    /** Starts an agent, and gives its result. */
    async run(body) {
      const started = await post("runs", typeof body === "string" ? { agent: "support", query: body } : body);
      if (started.status !== 201) throw new Error(started.text);
      return (await get(`runs/${started.body.id}/result`)).body;
    },
    history: async (id = "c1") => (await get(`chat/support/${id}`)).body.messages,
    chat: (id = "c1", messages = []) => new Chat(`${url}/api/chat/support`, user, id, messages),
  };
}

/** The AI SDK's own client, which `useChat` wraps, with its state in plain fields. */
class Chat extends AbstractChat {
  constructor(api, user, id, messages) {
    const state = {
      status: "ready",
      error: undefined,
      messages,
      pushMessage: (message) => void state.messages.push(structuredClone(message)),
      popMessage: () => void state.messages.pop(),
      replaceMessage: (index, message) => void state.messages.splice(index, 1, structuredClone(message)),
      snapshot: (value) => structuredClone(value),
    };
    super({
      id,
      state,
      transport: new DefaultChatTransport({ api, headers: { "x-user": user } }),
      sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    });
  }
}

/** A message's parts in a few words each. */
export function outline(message) {
  return (message?.parts ?? []).flatMap((part) => {
    if (part.type === "step-start") return [];
    if (part.type === "text") return part.text;
    return part.type === "reasoning" ? `(${part.text})` : `${part.type} ${part.state ?? part.mediaType}`;
  });
}
