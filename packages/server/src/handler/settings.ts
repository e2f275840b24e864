// Checks what the application gives to `createHandler`.
import type { ExpertInput, ManifestInput } from "@reins/core";
import { z } from "zod";
import { validate } from "../http/input.ts";
import type { HandlerLimits, HandlerOptions } from "./types.ts";

const mebibyte = 1024 * 1024;

const aFunction = z.custom((given) => typeof given === "function", "Give a function.");
const count = z.int().positive();
const limitsSchema = z.strictObject({
  bodyBytes: count.default(mebibyte),
  messageBytes: count.default(16 * mebibyte),
  requestsPerMinute: count.default(600),
  startsPerMinute: count.default(60),
  openStreams: count.default(20),
  waitMs: z.int().min(0).default(25_000),
});
const optionsSchema = z.strictObject({
  agents: z.array(z.string().regex(/^\w[\w.-]*$/, "An agent's name has letters, digits and _ . -")),
  authenticate: aFunction,
  canApprove: aFunction.optional(),
  basePath: z
    .string()
    .regex(/^(\/[^/?#]+)*$/, "Give a path such as /agents, with no slash at its end.")
    .default(""),
  trustedOrigins: z
    .array(
      z.string().refine((text) => URL.parse(text)?.origin === text, "Give an origin, such as https://example.com."),
    )
    .default([]),
  hideActions: z.array(z.string()).default([]),
  limits: limitsSchema.prefault({}),
  onError: aFunction.optional(),
});

export type Agent = { expert: ExpertInput | string; manifest?: never } | { manifest: ManifestInput; expert?: never };

export interface Settings extends Required<Omit<HandlerOptions, "agents" | "limits">> {
  agents: Map<string, Agent>;
  limits: Required<HandlerLimits>;
}

export function settingsOf(options: HandlerOptions): Settings {
  // The host checks each agent when it is started.
  const agentNames = options?.agents && Object.keys(options.agents);
  const { basePath, trustedOrigins, hideActions, limits } = validate(optionsSchema, { ...options, agents: agentNames });
  const { authenticate, canApprove = () => false, onError = console.error } = options;
  const agents = new Map(Object.entries(options.agents).map(([name, given]) => [name, agentOf(given)]));
  return { agents, authenticate, canApprove, basePath, trustedOrigins, hideActions, limits, onError };
}

function agentOf(given: ExpertInput | ManifestInput | string): Agent {
  const isManifest = typeof given === "object" && "steps" in given;
  return isManifest ? { manifest: given } : { expert: given };
}
