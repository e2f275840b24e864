import {
  digestOf,
  newestSigned,
  newestWithMedia,
  withoutMedia,
  withoutSignatures,
  withShortCallIds,
  withWellFormedText,
} from "./history.ts";
import {
  instructionsAsUserText,
  withAlternatingRoles,
  withChatReasoning,
  withoutCacheMarks,
  withoutChatReasoning,
  withSkipDetails,
  withSkipSignatures,
} from "./prompt.ts";
import type { Repair } from "./repair.ts";
import { withCompletionTokens, withoutBlockBinding, withoutEffort, withoutSummaries } from "./settings.ts";
import { refusedToolName, withPlainSchemas, withShortDescriptions } from "./tools.ts";

const toolSchemaRefused =
  /schema for function|invalid_function_parameters|input_schema|function_?declarations|tools\W+\d+\W+(function\W+)?parameters|JSON schema conversion|(parse|compile) grammar|propertyNames/i;
const mediaRefused =
  /image|\bvision\b|multi-?modal|\bpdf\b|file part|media.type|mime.?type|content must be a string|content(\[\])?.type|variant \W?file/i;

/**
 * What Reins changes when a provider refuses a request. The first repair that fits the refusal and changes the
 * request is tried, so a narrow one stands above a broad one. None touches what the author or the operator wrote,
 * unless the provider cannot take it in any form.
 */
export const repairs: Repair[] = [
  {
    name: "reasoning-summaries",
    families: ["openai"],
    refusal: /reasoning[. ]summar/i,
    tryWhenVague: true,
    editOutgoing: withoutSummaries,
    notice: () =>
      "refused to summarise its reasoning, which takes a verified organisation, so no summary is asked for.",
  },
  {
    name: "stream-usage",
    refusal: /stream_options|include_usage/,
    tryWhenVague: true,
    editOutgoing: (outgoing) => ({ ...outgoing, asksUsage: false }),
    notice: () => "refused stream_options, so they are left out. Set the provider's includeUsage to false.",
  },
  {
    name: "streaming",
    refusal: /verified to stream|tools with stream|stream(ing)?\W+(is )?not supported|not support stream/i,
    editOutgoing: (outgoing) => ({ ...outgoing, streamed: false }),
    notice: () => "refused to stream, so each reply must arrive whole within limits.modelIdleMs.",
  },
  {
    name: "cache-marks",
    families: ["anthropic"],
    refusal: /cache_control|prompt caching/i,
    tryWhenVague: true,
    editOutgoing: withoutCacheMarks,
    notice: () => "refused cache markers, so they are left out.",
  },
  {
    name: "stale-reasoning",
    refusal:
      /invalid \W?(signature|data)\W? in|thinking\W? blocks.{0,60}cannot be modified|encrypted.content|(corrupted|invalid) thought.signature|thought.signature is not valid|without its required|item with id \W?rs_/i,
    tryWhenVague: true,
    subject: ({ messages }) => newestSigned(messages),
    editRequest: withoutSignatures,
    notice: () => "refused its earlier reasoning, so that is left out of the conversation.",
  },
  {
    name: "block-binding",
    families: ["anthropic"],
    refusal: /block_binding|thinking-binding|anthropic.beta|beta flag|invalid anthropic provider options/i,
    tryWhenVague: true,
    editOutgoing: withoutBlockBinding,
    notice: () => "refused the setting that drops stale thinking, so it is left out.",
  },
  {
    name: "unsigned-calls-routed",
    families: ["other"],
    refusal: /missing a thought_signature.*provider_name|OpenRouter reasoning details/is,
    editOutgoing: withSkipDetails,
    notice: () => "wants a signature for calls that it did not make, so they carry Google's placeholder.",
  },
  {
    name: "unsigned-calls",
    refusal: /missing a thought_signature/i,
    editOutgoing: withSkipSignatures,
    notice: () => "wants a signature for calls that it did not make, so they carry Google's placeholder.",
  },
  {
    name: "reasoning-required",
    families: ["other"],
    refusal: /missing \W?reasoning_content|reasoning_content\W?.{0,40}(is missing|is required|passed back)/i,
    editOutgoing: withChatReasoning,
    notice: () => "wants reasoning in every earlier reply, so those that have none carry a blank.",
  },
  {
    name: "reasoning-refused",
    families: ["other"],
    refusal: /reasoning_(content|details)|assistant\W+reasoning\b|property 'reasoning'/,
    tryWhenVague: true,
    editOutgoing: withoutChatReasoning,
    notice: () => "refused reasoning in the conversation, so it is left out.",
  },
  {
    name: "call-ids",
    refusal: /tool.?call.?ids?\b|tool_use\.id|call_id\W+string too long|tool_calls\W+\d+\W+id\b/i,
    editRequest: withShortCallIds,
    notice: () => "refused the ids of earlier calls, so it is sent shorter ones.",
  },
  {
    name: "system-role",
    refusal:
      /system (role|messages?|prompts?)\W+(is |are )?not supported|not support \W?system|(developer|system) instruction is not enabled/i,
    editOutgoing: instructionsAsUserText,
    notice: () => "has no system role, so the instructions lead the first message.",
  },
  {
    name: "alternating-roles",
    refusal: /roles must alternate|unexpected role \W?user\W? after|successive user or assistant/i,
    editOutgoing: withAlternatingRoles,
    notice: () => "wants the speakers to alternate, so neighbouring messages are joined.",
  },
  {
    name: "broken-characters",
    refusal: /surrogate|invalid (utf-?8|unicode)/i,
    tryWhenVague: true,
    editRequest: withWellFormedText,
    notice: () => "refused half of a Unicode character, so it is sent as U+FFFD.",
  },
  {
    name: "completion-tokens",
    families: ["other"],
    refusal: /use \W?max_completion_tokens/i,
    editOutgoing: withCompletionTokens,
    notice: () => "refused max_tokens, so the limit is sent as max_completion_tokens.",
  },
  {
    name: "output-limit",
    refusal:
      /max_?(output_?|completion_?)?tokens.{0,80}(too large|valid range|less than or equal|at most|supported range|maximum allowed)/i,
    subject: ({ maxOutputTokens }) => maxOutputTokens?.toString(),
    editRequest: (request, refused) =>
      (request.maxOutputTokens ?? 0) >= Number(refused) ? { ...request, maxOutputTokens: undefined } : request,
    notice: () => "refused a limit on its output that is above its own, so its own applies.",
  },
  {
    name: "tool-descriptions",
    refusal: /description\W+string too long/i,
    editOutgoing: withShortDescriptions,
    notice: () => "refused a tool's description for its length, so each is cut to 1,024 characters.",
  },
  {
    name: "tool-schema",
    refusal: toolSchemaRefused,
    subject: refusedToolName,
    editRequest: (request, name) => withPlainSchemas(request, (tool) => tool.name === name),
    notice: (name) =>
      `refused the schema of ${name}, so it is sent a plainer one. Calls are still checked against the real one.`,
  },
  {
    name: "tool-schemas",
    refusal: toolSchemaRefused,
    tryWhenVague: true,
    editRequest: (request) => withPlainSchemas(request, () => true),
    notice: () => "refused a tool's schema, so it is sent plainer ones. Calls are still checked against the real ones.",
  },
  {
    name: "output-schema",
    refusal: /schema|grammar|structured.output|(response|output|text).format|response.?mime/i,
    tryWhenVague: true,
    subject: ({ outputSchema }) => outputSchema && digestOf(outputSchema),
    editRequest: (request, refused) =>
      request.outputSchema && digestOf(request.outputSchema) === refused
        ? { ...request, outputSchema: undefined }
        : request,
    notice: () => "refused an outputSchema, so only the instructions give it. The answer is still checked.",
  },
  {
    name: "older-media",
    refusal:
      /too (many|much) (images|media)|many-image|at most [1-9]\d* image|(number of|up to \d+) images|maximum of \d+ PDF pages/i,
    subject: ({ messages }) => newestWithMedia(messages),
    editRequest: (request, newest) => withoutMedia(request, newest, "before"),
    notice: () => "refused so many images, so those of earlier results are left out.",
  },
  {
    name: "newest-media",
    refusal: mediaRefused,
    tryWhenVague: true,
    subject: ({ messages }) => newestWithMedia(messages),
    editRequest: (request, newest) => withoutMedia(request, newest, "in"),
    notice: () => "refused an image or a file in a tool's result, so it is told of that and does not see it.",
  },
  {
    name: "all-media",
    refusal: mediaRefused,
    subject: ({ messages }) => newestWithMedia(messages),
    editRequest: (request, newest) => withoutMedia(request, newest, "up to"),
    notice: () => "refused an image or a file in a tool's result, so it is told of that and does not see it.",
  },
  {
    name: "effort",
    refusal:
      /reasoning.?effort|output_config|thinking.?(level|budget|config)|support (thinking|reasoning|the effort)|thinking\W?.{0,20}not (supported|permitted)|expected \W?thinking|encrypted content is not supported/i,
    tryWhenVague: true,
    editOutgoing: withoutEffort,
    notice: () => "refused the reasoning effort, so it works at its own default.",
  },
];
