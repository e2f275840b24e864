// Turns a request to the coder into the question and the options of an Expert's run.

import { type Problem, ReinsError, refuseErrors } from "@reins/core";
import { type ExpandedCommand, worksOn } from "@reins/engine";
import type { MessageInput, MessagePart } from "../api/conversation.ts";
import type { AskOptions, ExpertRunOptions } from "../api/run.ts";
import { readTeamSettings } from "../conventions/settings.ts";
import { unheededRestrictions } from "../conventions/unheeded.ts";
import { questionOf } from "../conversation/message.ts";
import { expertCatalog } from "../definitions/experts.ts";
import { placeOf } from "../setup/confinement.ts";
import { hasDefaultModel } from "../setup/models.ts";
import type { Parts } from "../setup/parts.ts";
import { installedHarnesses, isUsable } from "../setup/runtimes.ts";
import { coder } from "./expert.ts";

export interface ExpertRequest {
  query: string;
  attachments?: MessagePart[];
  options: ExpertRunOptions;
  /** The command file that the query names. */
  command?: ExpandedCommand;
  warnings?: Problem[];
}

export async function coderRequest(
  parts: Parts,
  message: MessageInput,
  { input = "", ...options }: AskOptions,
): Promise<ExpertRequest> {
  const { query: text, attachments } = questionOf(message);
  if (typeof text !== "string" || typeof input !== "string") {
    throw new ReinsError("INVALID_INPUT", "The text and the input of ask must be strings.");
  }
  const query = [text, input].filter((part) => part.trim() !== "").join("\n\n");
  if (query === "" && !attachments) {
    throw new ReinsError("INVALID_INPUT", "The coder was not told what to do.", {
      hint: 'Say it in quotes: reins ask "Fix the failing test".',
    });
  }

  const isChosen = options.runtime !== undefined || options.model !== undefined;
  const runtime = isChosen ? options.runtime : await harnessInPlaceOfModel(parts);
  const request = { query, attachments, options: { ...options, runtime } };

  // Rules that cannot be read would fail the task, so no run is started.
  const team = await readTeamSettings(placeOf(parts.settings).workspace);
  refuseErrors(team.problems);
  const unheeded = await unheededRestrictions(parts.settings, team);
  if (!text.startsWith("/")) return { ...request, warnings: unheeded };

  const { commandIn } = await import("../conventions/slash-command.ts");
  const { command, warnings } = await commandIn(parts, team, text);
  if (command && input.trim() !== "") command.parts.push(`\n\n${input}`);
  return { ...request, command: command && { ...command, question: query }, warnings: [...unheeded, ...warnings] };
}

/** For a host with no model and no key: the first harness that is ready to work, so that a login is enough. */
async function harnessInPlaceOfModel({ settings, runtimes }: Parts): Promise<string | undefined> {
  if (hasDefaultModel(settings)) return undefined;
  const { experts } = await expertCatalog(settings);
  const expert = experts.find(({ key }) => key === coder.key) ?? coder;
  if (expert.model !== undefined || expert.runtime[0] !== "native") return undefined;

  const configured = Object.keys(settings.config.runtimes ?? {});
  for (const name of new Set([...configured, ...installedHarnesses()])) {
    if (name === "native" || !worksOn(expert, name)) continue;
    // A harness that the configuration names is meant, so what is wrong with it must be reported.
    if (configured.includes(name) || (await isUsable(runtimes, name))) return name;
  }
  return undefined;
}
