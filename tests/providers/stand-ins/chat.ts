import { checkTools } from "./openai.ts";
import { apiKey, charge, demand, pieces, sideOfPng, tokensOf } from "./server.ts";

const partsOf = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const textIn = (content) =>
  partsOf(content)
    .map(({ text = "" }) => text)
    .join("");

/**
 * Chat completions, as one service has them. A dialect may give `check`, for its own rules; `thinks`, the deltas that
 * carry its reasoning; `callId`, `signCall`, `usage` and `error`; and its words in `noImages` and `noFiles`.
 */
export function chat(dialect, { window = 128_000 } = {}) {
  return {
    keepAlive: ": keep-alive\n\n",
    error:
      dialect.error ?? (({ message, details }) => ({ error: { message, type: "invalid_request_error", ...details } })),
    events: (turn, request, state) => events(dialect, turn, request, state),

    read({ body, headers, path }, state) {
      demand(path === "/v1/chat/completions", "Not Found", 404);
      demand(headers.authorization === `Bearer ${apiKey}`, "Invalid API Key", 401);
      const { messages } = body;
      const tools = (body.tools ?? []).map((tool) => tool.function);
      checkTools(tools);
      checkPairs(messages);
      dialect.check?.(body, state);
      const images = messages.flatMap(({ content }) => partsOf(content)).filter(({ type }) => type === "image_url");
      const hasFile = messages.some(({ content }) => partsOf(content).some(({ type }) => type === "file"));
      demand(!hasFile || !dialect.noFiles, dialect.noFiles);
      for (const { image_url } of images) {
        demand(!dialect.noImages, dialect.noImages?.message, dialect.noImages?.status);
        demand(sideOfPng(image_url.url.split(",")[1]), "Invalid image.");
      }
      demand(promptTokens(body) <= window, `This model's maximum context length is ${window} tokens.`);
      const textsOf = (speaker) =>
        messages.filter(({ role }) => role === speaker).map(({ content }) => textIn(content));
      return {
        instructions: textsOf("system").join("\n"),
        said: textsOf("user"),
        replied: textsOf("assistant"),
        tools: tools.map(({ name }) => name),
        results: textsOf("tool"),
        images: images.length,
      };
    },
  };
}

function checkPairs(messages) {
  const unanswered =
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.";
  let open = new Set();
  for (const { role, content, tool_calls = [], tool_call_id } of messages) {
    if (role === "tool") {
      demand(
        open.delete(tool_call_id),
        "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
      );
      demand(typeof content === "string", "Image URLs are only allowed for messages with role 'user'.");
      continue;
    }
    demand(open.size === 0, unanswered);
    demand(content || tool_calls.length > 0, "A message must have either content or tool_calls.");
    open = new Set(tool_calls.map(({ id }) => id));
  }
  demand(open.size === 0, unanswered);
}

const promptTokens = ({ tools, messages }) => tokensOf(JSON.stringify([tools, messages]).replace(/base64,[^"]*/g, ""));

function events(dialect, { thinking, text, calls, ending }, { body }, state) {
  const made = calls.map(({ name, input }, index) => ({
    index,
    id: dialect.callId?.(state, name, index) ?? `call_${state.newId().slice(0, 24)}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
    ...(index === 0 && dialect.signCall?.(state)),
  }));
  const deltas = [
    { role: "assistant", content: "" },
    ...(thinking ? (dialect.thinks?.(thinking, made, state) ?? []) : []),
    ...pieces(text).map((content) => ({ content })),
    ...made.flatMap((call) => [
      { tool_calls: [{ ...call, function: { name: call.function.name, arguments: "" } }] },
      ...pieces(call.function.arguments).map((piece) => ({
        tool_calls: [{ index: call.index, function: { arguments: piece } }],
      })),
    ]),
  ];
  const counts = { prompt: promptTokens(body), answer: tokensOf([text, calls]), reasoning: tokensOf(thinking) };
  charge(state, { inputTokens: counts.prompt, outputTokens: counts.answer + counts.reasoning });
  const usage = {
    prompt_tokens: counts.prompt,
    completion_tokens: counts.answer + counts.reasoning,
    total_tokens: counts.prompt + counts.answer + counts.reasoning,
    completion_tokens_details: { reasoning_tokens: counts.reasoning },
    ...dialect.usage?.(counts),
  };
  const chunk = (fields) => ({
    id: "chatcmpl-1",
    object: "chat.completion.chunk",
    created: 1_790_000_000,
    model: body.model,
    ...fields,
  });
  const reason = ending ?? (calls.length > 0 ? "tool_calls" : "stop");
  const reportsUsage = body.stream_options?.include_usage || dialect.reportsUsageUnasked;
  return [
    ...deltas.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] })),
    chunk({ choices: [{ index: 0, delta: {}, finish_reason: reason }] }),
    ...(reportsUsage ? [chunk({ choices: [], usage })] : []),
    "[DONE]",
  ];
}
