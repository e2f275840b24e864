export { serveBridge, toolBridge } from "./bridge.ts";
export { modelError, noAnswerError, sanitize, ungovernedError } from "./errors.ts";
export type { Account, Environment, Harness, Session } from "./harness.ts";
export { chooseModel } from "./model.ts";
export type { HarnessProcess } from "./process.ts";
export { readJsonFile } from "./program.ts";
export { type Relay, withRelay } from "./relay.ts";
export { harnessRuntime } from "./runtime.ts";
export { openScratch } from "./scratch.ts";
export {
  type Content,
  type Entry,
  historyAsText,
  resultContent,
  type Turn,
  textIn,
  transcriptOf,
  withWorkspaceNote,
} from "./transcript.ts";
