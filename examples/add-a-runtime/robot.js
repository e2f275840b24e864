#!/usr/bin/env node
// Stands in for somebody else's harness: a tool loop over chat completions that speaks JSON lines.
import { createInterface } from "node:readline";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const receive = async () => JSON.parse((await lines.next()).value);
const send = (message) => console.log(JSON.stringify(message));

const { model, system, prompt, tools } = await receive();
const messages = [
  { role: "system", content: system },
  { role: "user", content: prompt },
];
for (;;) {
  const response = await fetch(`${process.env.ROBOT_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${process.env.ROBOT_KEY}` },
    body: JSON.stringify({ model, messages, tools: tools.map((tool) => ({ type: "function", function: tool })) }),
  });
  if (!response.ok) {
    send({ type: "error", status: response.status, message: await response.text() });
    break;
  }
  const { choices, usage } = await response.json();
  const { message } = choices[0];
  messages.push(message);
  send({ type: "reply", text: message.content ?? "", read: usage.prompt_tokens, written: usage.completion_tokens });
  if (!message.tool_calls?.length) {
    send({ type: "done" });
    break;
  }
  for (const { id, function: call } of message.tool_calls) {
    send({ type: "call", id, name: call.name, input: JSON.parse(call.arguments) });
    messages.push({ role: "tool", tool_call_id: id, content: (await receive()).result });
  }
}
