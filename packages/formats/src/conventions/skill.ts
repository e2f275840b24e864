import { basename, dirname } from "node:path";
import type { Json, Problem } from "@reins/core";
import { error, quote, warning } from "../problems.ts";
import { flagOf, parseDocument, unhonouredFields } from "./front-matter.ts";

const maxNameLength = 64;
const maxDescriptionLength = 1024;
/** Claude Code shows this much of `description` and `when_to_use` together. */
const maxShownLength = 1536;
const validName = /^[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u;

export interface AgentSkill {
  name: string;
  /** On one line. */
  description: string;
  /** False if only a person may start it. */
  isForModel: boolean;
}

interface ParsedSkill {
  /** Absent if the skill cannot be used, and `problems` then says why. */
  skill?: AgentSkill;
  problems: Problem[];
  /** What does not stop it from being used: departures from the specification, and fields without effect. */
  remarks: Problem[];
}

/** Reads a `SKILL.md`. Like Claude Code, it also takes one that lacks a name or a description. */
export async function parseSkill(text: string, file: string): Promise<ParsedSkill> {
  const { document, problems } = await parseDocument(text, file);
  if (!document) return { problems, remarks: [] };
  const { fields, body, locate } = document;

  const notText = ["name", "description"].find((key) => fields[key] !== null && typeof fields[key] === "object");
  if (notText) {
    return { problems: [locate(error([notText], `The ${notText} must be text.`, "Put it in quotes."))], remarks: [] };
  }

  const folder = basename(dirname(file));
  const name = oneLine(fields.name) || oneLine(folder);
  const stated = oneLine(fields.description);
  const [firstParagraph] = body.split(/\n\s*\n/, 1);
  const description = oneLine(`${stated || firstParagraph} ${oneLine(fields.when_to_use)}`);
  if (description === "") {
    const hint = "Say in `description` what it does and when to use it.";
    return { problems: [locate(error(["description"], "The skill has no description.", hint))], remarks: [] };
  }

  if (stated === "") {
    problems.push(locate(warning(["description"], "The skill has no description, so its first paragraph is used.")));
  }
  const remarks: Problem[] = [];
  if (fields.name == null) remarks.push(warning([], "The skill has no name, so its folder's is used."));
  if (name !== folder) remarks.push(warning(["name"], `The name is not that of the folder, ${quote(folder)}.`));
  if (name.length > maxNameLength || !validName.test(name)) {
    remarks.push(warning(["name"], `A name has at most ${maxNameLength} lower-case letters, digits and hyphens.`));
  }
  if (stated.length > maxDescriptionLength) {
    remarks.push(warning(["description"], `A description has at most ${maxDescriptionLength} characters.`));
  }
  const skill = {
    name: name.slice(0, maxNameLength),
    description: description.slice(0, maxShownLength),
    isForModel: flagOf(document, "disable-model-invocation") !== true,
  };
  return { skill, problems, remarks: [...remarks.map(locate), ...unhonouredFields(document)] };
}

function oneLine(value: Json | undefined): string {
  return String(value ?? "")
    .replace(/\s+/g, " ")
    .trim();
}
