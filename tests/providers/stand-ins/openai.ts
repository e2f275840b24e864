import { apiKey, charge, demand, pieces, schemasIn, sideOfPng, tokensOf } from "./server.ts";

const partsOf = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const textIn = (content) =>
  partsOf(content)
    .map(({ text = "" }) => text)
    .join("");
const unverified = (what) =>
  `Your organization must be verified to ${what}. Please go to your settings and click on Verify Organization.`;

/** The Responses API. An organisation that is not verified gets no reasoning summaries, and may get no stream. */
export function openai({ verified = true, mayStream = true, window = 272_000 } = {}) {
  return {
    keepAlive: 'event: keepalive\ndata: {"type":"keepalive","sequence_number":1}\n\n',
    error: ({ message, details }) => ({
      error: { message, type: "invalid_request_error", param: null, code: null, ...details },
    }),
    whole: responseOf,
    events,

    read({ body, headers, path }, state) {
      demand(path === "/v1/responses", "Invalid URL", 404);
      demand(headers.authorization === `Bearer ${apiKey}`, "Incorrect API key provided.", 401);
      demand(verified || !body.reasoning?.summary, unverified("generate reasoning summaries"), 400, {
        param: "reasoning.summary",
      });
      demand(mayStream || !body.stream, unverified("stream this model"), 400, { param: "stream" });
      demand(
        /^(gpt-[56]|o\d)/.test(body.model) || !body.reasoning,
        "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
      );
      demand(
        !(body.max_output_tokens < 16),
        "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.",
      );
      checkTools(body.tools ?? []);
      checkFormat(body.text?.format);
      checkInput(body, state);
      const results = body.input.filter(({ type }) => type === "function_call_output");
      const parts = body.input.flatMap(({ content, output }) => partsOf(content ?? output));
      const images = parts.filter(({ type }) => type === "input_image");
      for (const { image_url } of images) {
        demand(sideOfPng(image_url.split(",")[1]), "The image data you provided does not represent a valid image.");
      }
      demand(promptTokens(body) <= window, "Your input exceeds the context window of this model.", 400, {
        code: "context_length_exceeded",
      });
      const textsOf = (...roles) =>
        body.input.filter(({ role }) => roles.includes(role)).map(({ content }) => textIn(content));
      return {
        instructions: textsOf("system", "developer").join("\n"),
        said: textsOf("user"),
        replied: textsOf("assistant"),
        tools: (body.tools ?? []).map(({ name }) => name),
        results: results.map(({ output }) => textIn(output)),
        images: images.length,
      };
    },
  };
}

/** Chat completions have the same rules. */
export function checkTools(tools) {
  demand(tools.length <= 128, "Invalid 'tools': array too long. Expected an array with maximum length 128.");
  for (const [index, { name, parameters }] of tools.entries()) {
    demand(
      /^[\w-]{1,64}$/.test(name),
      `Invalid 'tools[${index}].name': string does not match pattern '^[a-zA-Z0-9_-]+$'.`,
    );
    const invalid = `Invalid schema for function '${name}':`;
    demand(
      parameters.type === "object" && ["oneOf", "anyOf", "allOf", "enum", "not"].every((key) => !parameters[key]),
      `${invalid} schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level.`,
    );
    for (const { type, items, exclusiveMinimum } of schemasIn(parameters)) {
      demand(type !== "array" || items, `${invalid} In context=('properties',), array schema missing items.`);
      demand(typeof exclusiveMinimum !== "boolean", `${invalid} True is not of type 'number'.`);
    }
  }
}

function checkFormat(format) {
  if (!format?.strict) return;
  for (const { type, properties = {}, required = [], additionalProperties } of schemasIn(format.schema)) {
    if (type !== "object") continue;
    const invalid = "Invalid schema for response_format 'response': In context=(),";
    demand(
      additionalProperties === false,
      `${invalid} 'additionalProperties' is required to be supplied and to be false.`,
    );
    demand(
      Object.keys(properties).every((key) => required.includes(key)),
      `${invalid} 'required' must include every key in properties.`,
    );
  }
}

function checkInput({ input, store }, { sign }) {
  const idsOf = (kind) => input.filter(({ type }) => type === kind).map(({ call_id }) => call_id);
  for (const [index, item] of input.entries()) {
    const { type, id, call_id, name, encrypted_content } = item;
    const notStored = `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`;
    demand(type !== "item_reference" || store, notStored, 404);
    demand(
      textIn(item.content ?? item.output).length <= 10_485_760,
      `Invalid 'input[${index}].output': string too long.`,
    );
    if (type === "reasoning") {
      demand(encrypted_content, notStored, 404);
      demand(encrypted_content === sign(id), `The encrypted content for item ${id} could not be verified.`, 400, {
        code: "invalid_encrypted_content",
      });
      const next = input[index + 1];
      demand(
        next?.role === "assistant" || next?.type === "function_call",
        `Item '${id}' of type 'reasoning' was provided without its required following item.`,
      );
    }
    if (type === "function_call") {
      demand(
        call_id.length <= 64,
        `Invalid 'input[${index}].call_id': string too long. Expected a string with maximum length 64.`,
      );
      demand(
        /^[\w-]+$/.test(name),
        `Invalid 'input[${index}].name': string does not match pattern '^[a-zA-Z0-9_-]+$'.`,
      );
      demand(idsOf("function_call_output").includes(call_id), `No tool output found for function call ${call_id}.`);
    }
    if (type === "function_call_output") {
      demand(
        idsOf("function_call").includes(call_id),
        `No tool call found for function call output with call_id ${call_id}.`,
      );
    }
  }
}

const promptTokens = ({ tools, input }) => tokensOf(JSON.stringify([tools, input]).replace(/base64,[^"]*/g, ""));

function responseOf({ thinking, commentary, text, calls, ending }, { body }, state) {
  const message = (phase, part) => ({
    type: "message",
    id: `msg_${state.newId()}`,
    role: "assistant",
    status: "completed",
    phase,
    content: [part],
  });
  const said = (words) => ({ type: "output_text", text: words, annotations: [] });
  const output = [];
  if (thinking && body.reasoning) {
    const id = `rs_${state.newId()}`;
    const summary = body.reasoning.summary ? [{ type: "summary_text", text: thinking }] : [];
    const encrypted = body.include?.includes("reasoning.encrypted_content") ? state.sign(id) : null;
    output.push({ type: "reasoning", id, summary, encrypted_content: encrypted });
  }
  if (commentary) output.push(message("commentary", said(commentary)));
  if (ending === "refusal")
    output.push(message("final_answer", { type: "refusal", refusal: "I cannot help with that." }));
  else if (text) output.push(message(calls.length > 0 ? "commentary" : "final_answer", said(text)));
  for (const { name, input } of calls) {
    const ids = { id: `fc_${state.newId()}`, call_id: `call_${state.newId()}` };
    output.push({ type: "function_call", ...ids, name, arguments: JSON.stringify(input), status: "completed" });
  }
  const inputTokens = promptTokens(body);
  const outputTokens = tokensOf([thinking, commentary, text, calls]);
  // The cache works unasked, in steps of 128 tokens from 1,024.
  const cachedInputTokens = state.bill.inputTokens > 0 && inputTokens >= 1024 ? 1024 : 0;
  charge(state, { inputTokens, outputTokens, cachedInputTokens });
  const isWhole = ending === undefined || ending === "refusal";
  return {
    id: `resp_${state.newId()}`,
    object: "response",
    created_at: 1_790_000_000,
    model: body.model,
    status: isWhole ? "completed" : "incomplete",
    incomplete_details: isWhole ? null : { reason: ending },
    output,
    usage: {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: cachedInputTokens },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: tokensOf(thinking) },
      total_tokens: inputTokens + outputTokens,
    },
  };
}

function deltasOf(item) {
  if (item.type === "function_call") {
    return pieces(item.arguments).map((delta) => ({ type: "response.function_call_arguments.delta", delta }));
  }
  if (item.type === "message") {
    const [{ type, text, refusal }] = item.content;
    return pieces(text ?? refusal).map((delta) => ({ type: `response.${type}.delta`, content_index: 0, delta }));
  }
  return item.summary.flatMap(({ text }, summary_index) => [
    { type: "response.reasoning_summary_part.added", summary_index },
    ...pieces(text).map((delta) => ({ type: "response.reasoning_summary_text.delta", summary_index, delta })),
    { type: "response.reasoning_summary_part.done", summary_index },
  ]);
}

function events(turn, request, state) {
  const response = responseOf(turn, request, state);
  const all = [
    { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
    ...response.output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item: { ...item, content: [], summary: [], arguments: "" } },
      ...deltasOf(item).map((delta) => ({ ...delta, item_id: item.id, output_index })),
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: `response.${response.status}`, response },
  ];
  return all.map((event, sequence_number) => ({ ...event, sequence_number }));
}
