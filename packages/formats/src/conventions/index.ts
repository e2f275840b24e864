// The files that a team keeps for its coding agents: skills, commands, instruction files and permissions.
export { readText } from "../text.ts";
export { type ArgumentUse, type CommandFile, type CommandPart, parseCommand, splitArguments } from "./command.ts";
export { findMentions } from "./mentions.ts";
export { type ClaudeSettings, loadClaudeSettings } from "./settings.ts";
export { type AgentSkill, parseSkill } from "./skill.ts";
