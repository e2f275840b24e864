import { useChat } from "@ai-sdk/react";
import { DefaultChatTransport, getToolName, isToolUIPart, type UIMessage } from "ai";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

type Message = UIMessage<{ status: string }>;

const user = new URLSearchParams(location.search).get("as") ?? "acme-customer";
const headers = { "x-demo-user": user };
/** Each caller has their own ids, so every customer's chat can have this one. */
const chatId = "help";
const transport = new DefaultChatTransport({ api: "/api/chat/support", headers });

const callStates: Record<string, string> = {
  "approval-requested": "waiting for a supervisor",
  "output-available": "done",
  "output-denied": "refused",
  "output-error": "failed",
};

async function api(method: string, path: string) {
  const response = await fetch(`/api/${path}`, { method, headers });
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response.status === 204 ? undefined : response.json();
}

function Chat({ history }: { history: Message[] }) {
  const { messages, status, error, sendMessage, resumeStream, regenerate, stop } = useChat<Message>({
    id: chatId,
    messages: history,
    transport,
  });
  const turn = messages.at(-1)?.metadata?.status;
  const isUnfinished = turn === "running" || turn === "suspended";
  const isConnected = status === "submitted" || status === "streaming";

  // After a reload, a lost connection or a long wait for the supervisor, the reply is streamed again.
  useEffect(() => {
    if (!isUnfinished || isConnected) return;
    const timer = setInterval(() => resumeStream(), 500);
    return () => clearInterval(timer);
  }, [isUnfinished, isConnected, resumeStream]);

  async function send(form: FormData) {
    await stop();
    void sendMessage({ text: String(form.get("text")) });
  }

  // A message whose reply never arrived is sent again, and starts no second turn. A turn that failed goes on.
  const tryAgain = () => (turn === "failed" ? regenerate() : sendMessage());

  return (
    <>
      {messages.map(({ id, role, parts }) => (
        <article key={id} className={role}>
          {[...parts.entries()].map(([place, part]) => (
            <Part key={place} part={part} />
          ))}
        </article>
      ))}
      {error && isUnfinished && <p role="status">Reconnecting…</p>}
      {error && !isUnfinished && (
        <p role="alert">
          That did not work.{" "}
          <button type="button" onClick={tryAgain}>
            Try again
          </button>
        </p>
      )}
      <form action={send}>
        <input name="text" aria-label="Message" placeholder={`Where is order ${user[0]?.toUpperCase()}1?`} required />
        <button type="submit">Send</button>
        <button type="button" disabled={!isUnfinished} onClick={() => api("POST", `chat/support/${chatId}/stop`)}>
          Stop
        </button>
      </form>
    </>
  );
}

function Part({ part }: { part: Message["parts"][number] }) {
  if (part.type === "text") return <p>{part.text}</p>;
  if (!isToolUIPart(part)) return null;
  return (
    <small>
      {getToolName(part)}: {callStates[part.state] ?? "at work"}
    </small>
  );
}

function Approvals() {
  const [approvals, setApprovals] = useState<{ id: string; tool: string; input: unknown }[]>();
  const [problem, setProblem] = useState("");

  useEffect(() => {
    // While the server is away, the last list stays.
    const timer = setInterval(() => api("GET", "approvals").then(setApprovals, () => {}), 500);
    return () => clearInterval(timer);
  }, []);

  function answer(id: string, verdict: "approve" | "deny") {
    setProblem("");
    api("POST", `approvals/${id}/${verdict}`).catch((error) => setProblem(error.message));
  }

  const [oldest] = approvals ?? [];
  return (
    <>
      {problem && <p role="alert">{problem}</p>}
      {approvals?.length === 0 && <p>Nothing is waiting.</p>}
      {oldest && (
        <article>
          <p>
            {oldest.tool} {JSON.stringify(oldest.input)}{" "}
            <button type="button" onClick={() => answer(oldest.id, "approve")}>
              Approve
            </button>{" "}
            <button type="button" onClick={() => answer(oldest.id, "deny")}>
              Deny
            </button>
          </p>
        </article>
      )}
    </>
  );
}

const root = createRoot(document.querySelector("main") as HTMLElement);
if (user.endsWith("supervisor")) root.render(<Approvals />);
else api("GET", `chat/support/${chatId}`).then(({ messages }) => root.render(<Chat history={messages} />));
