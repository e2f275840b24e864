import { apiKey, charge, demand, pieces, schemasIn, sideOfPng, tokensOf } from "./server.ts";

export const skipSignature = "skip_thought_signature_validator";
export const unsignedCall =
  "Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly.";

const statuses = { 400: "INVALID_ARGUMENT", 404: "NOT_FOUND" };
const textIn = ({ parts }) => parts.map(({ text = "", thought }) => (thought ? "" : text)).join("");
const having = (content, key) => (content?.parts ?? []).flatMap((part) => part[key] ?? []);

/** The Gemini API, for Gemini 3 and later. */
export function google({ window = 1_048_576 } = {}) {
  return {
    keepAlive: ":\n\n",
    error: ({ status, message }) => ({ error: { code: status, message, status: statuses[status] } }),
    events,

    read({ body, headers, path }, state) {
      demand(/^\/v1\/models\/gemini-[^:]+:streamGenerateContent\?alt=sse$/.test(path), "The model is not found.", 404);
      demand(headers["x-goog-api-key"] === apiKey, "API key not valid. Please pass a valid API key.");
      const { contents, generationConfig: { thinkingConfig, responseMimeType } = {} } = body;
      const tools = body.tools?.[0]?.functionDeclarations ?? [];
      demand(
        !(thinkingConfig?.thinkingLevel && thinkingConfig.thinkingBudget),
        "You can only set only one of thinking budget and thinking level.",
      );
      demand(
        !responseMimeType || tools.length === 0,
        "Function calling with a response mime type: 'application/json' is unsupported",
      );
      checkTools(tools);
      checkContents(contents);
      checkSignatures(contents, state);
      const results = contents.flatMap((content) => having(content, "functionResponse"));
      const images = [...contents, ...results].flatMap((holder) => having(holder, "inlineData"));
      for (const { mimeType, data } of images) {
        demand(
          /^image\/(png|jpeg|webp|heic|heif)$|^application\/pdf$/.test(mimeType),
          `Unsupported MIME type: ${mimeType}`,
        );
        demand(sideOfPng(data), "Unable to process input image. Please retry or report.");
      }
      const tokens = promptTokens(body);
      demand(
        tokens <= window,
        `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${window}).`,
      );
      const textsOf = (speaker) => contents.filter(({ role }) => role === speaker).map(textIn);
      return {
        instructions: body.systemInstruction ? textIn(body.systemInstruction) : "",
        said: textsOf("user").filter(Boolean),
        replied: textsOf("model"),
        tools: tools.map(({ name }) => name),
        results: results.map(({ response: { output, content = output, error } }) =>
          typeof content === "string" ? content : JSON.stringify(content ?? error),
        ),
        images: images.length,
      };
    },
  };
}

function checkTools(tools) {
  for (const [index, { name, parametersJsonSchema }] of tools.entries()) {
    const at = `* GenerateContentRequest.tools[0].function_declarations[${index}]`;
    demand(
      /^[A-Za-z_][\w.:-]{0,63}$/.test(name),
      `${at}.name: Invalid function name. Must start with a letter or an underscore.`,
    );
    for (const { type, items, exclusiveMinimum } of schemasIn(parametersJsonSchema)) {
      demand(type !== "array" || items, `${at}.parameters.properties[list].items: missing field.`);
      // Often this is all that Google says.
      demand(typeof exclusiveMinimum !== "boolean", "Request contains an invalid argument.");
    }
  }
}

function checkContents(contents) {
  demand(contents.length > 0, "* GenerateContentRequest.contents: contents is not specified");
  for (const [index, content] of contents.entries()) {
    demand(
      content.parts.length > 0,
      `* GenerateContentRequest.contents[${index}].parts: contents.parts must not be empty.`,
    );
    demand(
      having(content, "functionCall").length === 0 || contents[index - 1]?.role === "user",
      "Please ensure that function call turn comes immediately after a user turn or after a function response turn.",
    );
    demand(
      having(contents[index - 1], "functionCall").length === having(content, "functionResponse").length,
      "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.",
    );
  }
}

/** Any signature must be genuine. Since the user last spoke, the first call of each reply must have one. */
function checkSignatures(contents, { sign }) {
  const turnStart = contents.findLastIndex((content) => content.role === "user" && textIn(content) !== "");
  for (const [index, { parts }] of contents.entries()) {
    for (const { thoughtSignature, functionCall } of parts.filter((part) => part.thoughtSignature)) {
      demand([skipSignature, sign(functionCall?.name)].includes(thoughtSignature), "Corrupted thought signature.");
    }
    const firstCall = parts.find(({ functionCall }) => functionCall);
    demand(index < turnStart || !firstCall || firstCall.thoughtSignature, unsignedCall);
  }
}

const promptTokens = ({ systemInstruction, tools, contents }) =>
  tokensOf(JSON.stringify([systemInstruction, tools, contents]).replace(/"data":"[^"]*"/g, ""));

function events({ thinking, text, calls, ending = "STOP" }, { body }, state) {
  const shown = body.generationConfig?.thinkingConfig?.includeThoughts ? pieces(thinking) : [];
  const signed = calls.map(({ name, input }, index) => ({
    functionCall: { name, args: input },
    ...(index === 0 && { thoughtSignature: state.sign(name) }),
  }));
  // With no call, the signature comes last, on an empty text.
  const last = calls.length > 0 ? signed : [{ text: "", thoughtSignature: state.sign(undefined) }];
  const parts = [
    ...shown.map((piece) => ({ text: piece, thought: true })),
    ...pieces(text).map((piece) => ({ text: piece })),
  ];
  const promptTokenCount = promptTokens(body);
  const candidatesTokenCount = tokensOf([text, calls]);
  const thoughtsTokenCount = tokensOf(thinking);
  charge(state, { inputTokens: promptTokenCount, outputTokens: candidatesTokenCount + thoughtsTokenCount });
  const totalTokenCount = promptTokenCount + candidatesTokenCount + thoughtsTokenCount;
  const usageMetadata = { promptTokenCount, candidatesTokenCount, thoughtsTokenCount, totalTokenCount };
  if (ending === "blockReason") return [{ promptFeedback: { blockReason: "PROHIBITED_CONTENT" }, usageMetadata }];
  const finish =
    ending === "STOP" || calls.length > 0
      ? { content: { role: "model", parts: last }, finishReason: ending }
      : { finishReason: ending, finishMessage: "The model could not go on." };
  return [
    ...parts.map((part) => ({ candidates: [{ content: { role: "model", parts: [part] }, index: 0 }] })),
    { candidates: [{ ...finish, index: 0 }], usageMetadata },
  ];
}
