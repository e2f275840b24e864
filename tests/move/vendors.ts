import { anthropic } from "../providers/stand-ins/anthropic.ts";
import { google } from "../providers/stand-ins/google.ts";
import { openai } from "../providers/stand-ins/openai.ts";
import { demand } from "../providers/stand-ins/server.ts";

/** A stand-in's API whose account runs dry once the conversation holds this many results. */
export function outOfCreditAfter(api, results) {
  return {
    ...api,
    read(request, state) {
      const seen = api.read(request, state);
      demand(seen.results.length < results, "Your credit balance is too low.", 402);
      return seen;
    },
  };
}

/** `plain` rewrites, in place, the beta forms that a harness uses into those that the stand-in knows. */
function taking(api, plain) {
  return {
    ...api,
    read(request, state) {
      plain(request);
      return api.read(request, state);
    },
  };
}

/** Claude Code puts system messages between the turns. */
export const anthropicForClaudeCode = (options) =>
  taking(anthropic(options), (request) => {
    request.path = request.path.replace("?beta=true", "");
    request.body.messages = request.body.messages.filter(({ role }) => role !== "system");
  });

/** Codex sends its tools as an item of the input, in namespaces. */
export const openaiForCodex = (options) =>
  taking(openai(options), ({ body }) => {
    const namespaces = body.input.filter(({ type }) => type === "additional_tools").flatMap(({ tools }) => tools);
    body.tools ??= namespaces.flatMap(({ tools }) => tools);
  });

export const googleForGemini = (options) =>
  taking(google(options), (request) => {
    request.path = request.path.replace("/v1beta/", "/v1/");
  });
