// How services differ in their chat completions, from their documentation and their users' reports.
import { skipSignature, unsignedCall } from "./google.ts";
import { demand, pieces, schemasIn } from "./server.ts";

const repliesIn = ({ messages }) => messages.filter(({ role }) => role === "assistant");
const inField = (field) => (thinking) => pieces(thinking).map((piece) => ({ [field]: piece }));
const commonFields = ["role", "content", "tool_calls"];

/** The replies with calls since the user last spoke. */
function callingReplies({ messages }) {
  return messages.slice(messages.findLastIndex(({ role }) => role === "user")).filter(({ tool_calls }) => tool_calls);
}

function unknownField(body, known) {
  return repliesIn(body)
    .flatMap(Object.keys)
    .find((field) => !known.includes(field));
}

function routerError({ status, message }) {
  if (status !== 400) return { error: { message, code: status } };
  const raw = JSON.stringify({ error: { code: status, message } });
  return { error: { message: "Provider returned error", code: status, metadata: { raw, provider_name: "Upstream" } } };
}

export const openRouterGemini = {
  error: routerError,
  thinks: (thinking, [call], { sign }) => {
    const common = { format: "google-gemini-v1", index: 0 };
    const signature = call && { type: "reasoning.encrypted", id: call.id, data: sign(call.id), ...common };
    return [
      ...pieces(thinking).map((text) => ({
        reasoning: text,
        reasoning_details: [{ type: "reasoning.text", text, ...common }],
      })),
      ...(signature ? [{ reasoning_details: [signature] }] : []),
    ];
  },
  check(body, { sign }) {
    for (const { tool_calls, reasoning_details = [] } of callingReplies(body)) {
      const signature = reasoning_details.find(
        ({ type, id }) => type === "reasoning.encrypted" && id === tool_calls[0].id,
      );
      demand(signature, unsignedCall);
      demand([sign(signature.id), skipSignature].includes(signature.data), "Corrupted thought signature.");
    }
  },
};

export const openRouterClaude = {
  error: routerError,
  thinks: (thinking, _calls, { sign }) => {
    const common = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
    return [
      ...pieces(thinking).map((text) => ({ reasoning: text, reasoning_details: [{ ...common, text, signature: "" }] })),
      { reasoning_details: [{ ...common, signature: sign(thinking) }] },
    ];
  },
  check(body, { sign }) {
    for (const { text, signature } of repliesIn(body).flatMap(({ reasoning_details = [] }) => reasoning_details)) {
      demand(signature === sign(text), "messages.1.content.0: Invalid `signature` in `thinking` block");
    }
  },
};

export const groq = {
  thinks: inField("reasoning"),
  noImages: { message: "messages[3].content must be a string" },
  check(body) {
    const field = unknownField(body, [...commonFields, "reasoning"]);
    demand(
      !field,
      `'messages.2' : for 'role:assistant' the following must be satisfied[('messages.2' : property '${field}' is unsupported)]`,
    );
  },
};

export const cerebras = {
  thinks: inField("reasoning"),
  error: ({ message }) => ({
    message,
    type: "invalid_request_error",
    param: "validation_error",
    code: "wrong_api_format",
  }),
  check(body) {
    const field = unknownField(body, [...commonFields, "reasoning"]);
    demand(!field, `messages.2.assistant.${field}: property 'messages.2.assistant.${field}' is unsupported`);
  },
};

export const deepSeek = {
  thinks: inField("reasoning_content"),
  usage: ({ prompt }) => ({ prompt_cache_hit_tokens: 0, prompt_cache_miss_tokens: prompt }),
  noImages: {
    message: "Failed to deserialize the JSON body into the target type: unknown variant `image_url`, expected `text`",
  },
  check(body) {
    demand(!(body.max_tokens > 8192), "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]");
    demand(
      repliesIn(body).every(({ tool_calls, reasoning_content }) => !tool_calls || reasoning_content),
      "The `reasoning_content` in the thinking mode must be passed back to the API.",
    );
  },
};

export const xai = {
  thinks: inField("reasoning_content"),
  usage: ({ answer }) => ({ completion_tokens: answer }),
  error: ({ message }) => ({ code: "Client specified an invalid argument", error: message }),
  check: (body) => demand(!body.reasoning_effort, `Model ${body.model} does not support parameter reasoningEffort.`),
};

export const mistral = {
  thinks: (thinking) =>
    pieces(thinking).map((text) => ({ content: [{ type: "thinking", thinking: [{ type: "text", text }] }] })),
  callId: ({ newId }) => newId().slice(0, 9),
  reportsUsageUnasked: true,
  error: ({ message, details }) => ({
    object: "error",
    message: details.detail ? details : message,
    type: "invalid_request_error",
  }),
  check(body) {
    const forbid = (field, ...loc) =>
      demand(!field, `Extra inputs are not permitted: ${loc.join(".")}`, 422, {
        detail: [{ type: "extra_forbidden", loc: ["body", ...loc], msg: "Extra inputs are not permitted" }],
      });
    forbid(body.stream_options, "stream_options");
    const field = unknownField(body, commonFields);
    forbid(field, "messages", 2, "assistant", field);
    for (const [index, { role, tool_calls = [] }] of body.messages.entries()) {
      demand(role !== "user" || body.messages[index - 1]?.role !== "tool", "Unexpected role 'user' after role 'tool'");
      for (const { id } of tool_calls) {
        demand(/^[a-zA-Z0-9]{9}$/.test(id), `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`);
      }
    }
  },
};

/** Google's own endpoint for OpenAI's clients. It counts thoughts in the total alone. */
export const geminiCompatible = {
  signCall: ({ sign }) => ({ extra_content: { google: { thought_signature: sign("call") } } }),
  usage: ({ answer }) => ({ completion_tokens: answer, completion_tokens_details: undefined }),
  error: ({ status, message }) => [{ error: { code: status, message, status: "INVALID_ARGUMENT" } }],
  check(body, { sign }) {
    for (const { tool_calls } of callingReplies(body)) {
      const signature = tool_calls[0].extra_content?.google?.thought_signature;
      demand(signature, unsignedCall);
      demand([sign("call"), skipSignature].includes(signature), "Corrupted thought signature.");
    }
  },
};

/** OpenAI's reasoning models, as Azure serves them. */
export const azure = {
  check(body) {
    demand(
      !body.max_tokens,
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    );
    for (const [index, tool] of (body.tools ?? []).entries()) {
      demand(
        tool.function.description.length <= 1024,
        `Invalid 'tools[${index}].function.description': string too long. Expected a string with maximum length 1024.`,
      );
    }
    for (const { id } of repliesIn(body).flatMap(({ tool_calls = [] }) => tool_calls)) {
      demand(
        id.length <= 40,
        "Invalid 'messages[2].tool_calls[0].id': string too long. Expected a string with maximum length 40.",
      );
    }
  },
};

/** llama.cpp with no reasoning parser, and a model whose template has no system role and wants the speakers in turn. */
export const llamaCpp = {
  thinks: (thinking) => pieces(`<think>\n${thinking}\n</think>\n\n`).map((content) => ({ content })),
  noFiles: "unsupported content[].type",
  callId: (_state, name, index) => `functions.${name}:${index}`,
  noImages: {
    status: 500,
    message: "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj",
  },
  error: ({ status, message }) => ({ error: { code: status, message, type: "server_error" } }),
  check({ messages, tools = [] }) {
    demand(messages[0].role !== "system", "System role not supported", 500);
    demand(
      messages.every(({ role }, index) => role === "tool" || role !== messages[index - 1]?.role),
      "Conversation roles must alternate user/assistant/user/assistant/...",
      500,
    );
    for (const { pattern = "^$" } of tools.flatMap((tool) => [...schemasIn(tool.function.parameters)])) {
      demand(/^\^.*\$$/.test(pattern), "JSON schema conversion failed: Pattern must start with '^' and end with '$'");
    }
  },
};
