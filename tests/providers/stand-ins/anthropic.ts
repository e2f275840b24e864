import { apiKey, charge, demand, pieces, schemasIn, sideOfPng, tokensOf } from "./server.ts";

const bindingBeta = "thinking-binding-controls-2026-08-01";
const errorTypes = { 400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error" };
const isThinking = ({ type }) => type === "thinking";
const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const textIn = (content) =>
  blocksOf(content)
    .map(({ text = "" }) => text)
    .join("");
const unmarked = (value) => JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner));

/** The Messages API. A `gateway` in front of it knows neither beta features nor cache markers. */
export function anthropic({ gateway = false, window = 200_000 } = {}) {
  return {
    keepAlive: 'event: ping\ndata: {"type":"ping"}\n\n',
    error: ({ status, message }) => ({ type: "error", error: { type: errorTypes[status], message } }),
    events,

    read({ raw, body, headers, path }, state) {
      demand(path === "/v1/messages", "Not Found", 404);
      demand(headers["x-api-key"] === apiKey, "invalid x-api-key", 401);
      demand(headers["anthropic-version"], "anthropic-version: header is required");
      demand(!/(?<!\\)\\ud[89ab]/.test(raw), "The request body is not valid JSON: no low surrogate in string");
      checkSettings(body, headers["anthropic-beta"] ?? "", gateway);
      checkTools(body.tools ?? []);
      checkMessages(body.messages);
      checkThinking(body, state);
      const blocks = body.messages.flatMap(({ content }) => blocksOf(content));
      const results = blocks.filter(({ type }) => type === "tool_result");
      const images = [...blocks, ...results.flatMap(({ content }) => blocksOf(content))].filter(
        ({ type }) => type === "image",
      );
      checkImages(images);
      const tokens = promptTokens(body, body.messages.length);
      demand(tokens <= window, `prompt is too long: ${tokens} tokens > ${window} maximum`);
      const textsOf = (speaker) =>
        body.messages.filter(({ role }) => role === speaker).map(({ content }) => textIn(content));
      return {
        instructions: textIn(body.system),
        said: textsOf("user").filter(Boolean),
        replied: textsOf("assistant"),
        tools: (body.tools ?? []).map(({ name }) => name),
        results: results.map(({ content }) => textIn(content)),
        images: images.length,
      };
    },
  };
}

function checkSettings(body, betas, gateway) {
  const { model, max_tokens, thinking } = body;
  demand(/^claude-(haiku|sonnet|opus)-(5-5|4-5)/.test(model), `model: ${model}`, 404);
  const most = model.includes("4-5") ? 64_000 : 128_000;
  demand(
    max_tokens <= most,
    `max_tokens: ${max_tokens} > ${most}, which is the maximum allowed number of output tokens`,
  );
  const unsupported = model.includes("4-5") ? "adaptive" : "enabled";
  demand(thinking?.type !== unsupported, `"thinking.type.${unsupported}" is not supported for this model.`);
  demand(!(thinking?.budget_tokens >= max_tokens), "`max_tokens` must be greater than `thinking.budget_tokens`.");
  demand(
    !gateway || !betas.includes(bindingBeta),
    `Unexpected value(s) \`${bindingBeta}\` for the \`anthropic-beta\` header.`,
  );
  demand(
    !thinking?.block_binding || betas.includes(bindingBeta),
    "thinking.adaptive.block_binding: Extra inputs are not permitted",
  );
  const markers = JSON.stringify(body).split('"cache_control":').length - 1;
  demand(!gateway || markers === 0, "system.0.cache_control: Extra inputs are not permitted");
  demand(markers <= 4, `A maximum of 4 blocks with cache_control may be provided. Found ${markers}.`);
  for (const schema of schemasIn(body.output_config?.format?.schema)) {
    const isClosed = schema.type !== "object" || schema.additionalProperties === false;
    demand(
      isClosed,
      "output_config.format.schema: For 'object' type, 'additionalProperties' must be explicitly set to false",
    );
  }
}

function checkTools(tools) {
  demand(new Set(tools.map(({ name }) => name)).size === tools.length, "tools: Tool names must be unique.");
  for (const [index, { name, input_schema: schema }] of tools.entries()) {
    const at = `tools.${index}.custom`;
    demand(/^[\w-]{1,128}$/.test(name), `${at}.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'`);
    demand(schema.type === "object", `${at}.input_schema.type: Input should be 'object'`);
    demand(
      !schema.oneOf && !schema.anyOf && !schema.allOf,
      `${at}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level`,
    );
    demand(
      Object.keys(schema.properties ?? {}).every((key) => /^[\w.-]{1,64}$/.test(key)),
      `${at}.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'`,
    );
    const isOldDraft = (inner) => typeof inner.exclusiveMinimum === "boolean" || Array.isArray(inner.items);
    demand(
      ![...schemasIn(schema)].some(isOldDraft),
      `${at}.input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12`,
    );
  }
}

function checkMessages(messages) {
  demand(messages.length > 0, "messages: at least one message is required");
  demand(messages.at(-1).role === "user", "This model does not support assistant message prefill.");
  const ids = new Set();
  let open = [];
  for (const [index, { content }] of messages.entries()) {
    const at = `messages.${index}`;
    const blocks = blocksOf(content);
    demand(blocks.length > 0, `${at}: all messages must have non-empty content`);
    const leading = blocks.slice(0, open.length).map(({ tool_use_id }) => tool_use_id);
    demand(
      open.every((id) => leading.includes(id)),
      `${at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${open}.`,
    );
    for (const block of blocks) {
      demand(block.type !== "text" || block.text.trim(), `${at}: text content blocks must contain non-whitespace text`);
      if (block.type === "tool_result") {
        demand(open.includes(block.tool_use_id), `${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks`);
      }
      if (block.type !== "tool_use") continue;
      demand(/^[\w-]+$/.test(block.id), `${at}.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`);
      demand(/^[\w-]{1,200}$/.test(block.name), `${at}.content.0.tool_use.name: String should match pattern`);
      demand(!ids.has(block.id), `${at}: \`tool_use\` ids must be unique`);
      ids.add(block.id);
    }
    open = blocks.filter(({ type }) => type === "tool_use").map(({ id }) => id);
  }
}

/** A signature covers the block's own text and, on the newer models, the instructions, the tools and all earlier messages. */
function signatureOf(thinking, { model, system, tools, messages }, index, { sign }) {
  const earlier = messages
    .slice(0, index)
    .map(({ content }) => blocksOf(content).filter((block) => !isThinking(block)));
  return `${sign(thinking)}.${model.includes("5-5") ? sign(unmarked([system, tools, earlier])) : ""}`;
}

function checkThinking(body, state) {
  const drops = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block";
  for (const [index, { content }] of body.messages.entries()) {
    for (const { thinking, signature } of blocksOf(content).filter(isThinking)) {
      const invalid = `messages.${index}.content.0: Invalid \`signature\` in \`thinking\` block`;
      demand(signature.startsWith(state.sign(thinking)), invalid);
      demand(
        drops || signature === signatureOf(thinking, body, index, state),
        `${invalid}. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`,
      );
    }
  }
}

function checkImages(images) {
  demand(images.length <= 100, "too much media: 0 document pages + 101 images > 100");
  for (const { source } of images) {
    const at = "messages.2.content.0.tool_result.content.1.image.source.base64";
    const side = sideOfPng(source.data);
    demand(
      source.data.length <= 5 * 2 ** 20,
      `${at}: image exceeds 5 MB maximum: ${source.data.length} bytes > 5242880 bytes`,
    );
    demand(side, "Could not process image");
    demand(side <= 8000, `${at}.data: At least one of the image dimensions exceed max allowed size: 8000 pixels`);
    demand(
      images.length <= 20 || side <= 2000,
      `${at}.data: At least one of the image dimensions exceed max allowed size for many-image requests: 2000 pixels`,
    );
  }
}

const prefixOf = ({ tools, system, messages }, length) => unmarked([tools, system, messages.slice(0, length)]);
const promptTokens = (body, length) => tokensOf(prefixOf(body, length).replace(/"data":"[^"]*"/g, ""));

/** Reads the longest prefix that was cached, and writes the rest up to the last marker. `input_tokens` counts neither. */
function inputUsage(body, state) {
  const marked = [body.system, ...body.messages].findLastIndex((item) =>
    JSON.stringify(item ?? "").includes('"cache_control":'),
  );
  let cached = marked;
  while (cached >= 0 && !state.cache.has(prefixOf(body, cached))) cached--;
  if (marked >= 0) state.cache.add(prefixOf(body, marked));
  const total = promptTokens(body, body.messages.length);
  const read = cached >= 0 ? promptTokens(body, cached) : 0;
  const written = marked >= 0 ? promptTokens(body, marked) - read : 0;
  charge(state, { inputTokens: total, cachedInputTokens: read, cacheWriteTokens: written });
  return {
    input_tokens: total - read - written,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    cache_creation: { ephemeral_5m_input_tokens: written, ephemeral_1h_input_tokens: 0 },
  };
}

function events({ thinking, text, calls, ending }, { body }, state) {
  const blocks = [];
  if (thinking && (body.thinking || body.model.includes("5-5"))) {
    const signature = signatureOf(thinking, body, body.messages.length, state);
    const deltas = pieces(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece }));
    blocks.push([{ type: "thinking", thinking: "", signature: "" }, ...deltas, { type: "signature_delta", signature }]);
  }
  if (text)
    blocks.push([{ type: "text", text: "" }, ...pieces(text).map((piece) => ({ type: "text_delta", text: piece }))]);
  for (const { name, input } of calls) {
    const deltas = pieces(JSON.stringify(input)).map((piece) => ({ type: "input_json_delta", partial_json: piece }));
    blocks.push([{ type: "tool_use", id: `toolu_${state.newId()}`, name, input: {} }, ...deltas]);
  }
  const usage = inputUsage(body, state);
  const outputTokens = tokensOf([thinking, text, calls]);
  charge(state, { outputTokens });
  const message = { id: `msg_${state.newId()}`, type: "message", role: "assistant", model: body.model, content: [] };
  const stop = {
    stop_reason: ending ?? (calls.length > 0 ? "tool_use" : "end_turn"),
    stop_sequence: null,
    stop_details: ending === "refusal" ? { type: "refusal", category: "cyber", explanation: "It was blocked." } : null,
  };
  return [
    { type: "message_start", message: { ...message, usage: { ...usage, output_tokens: 1 } } },
    ...blocks.flatMap(([start, ...deltas], index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: stop, usage: { ...usage, output_tokens: outputTokens } },
    { type: "message_stop" },
  ];
}
