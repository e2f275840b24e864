// The host's view of the engine. Applications use @reins/host, whose names are the stable ones.
export { capDenial } from "./call/caps.ts";
export { decode, hydrate, readBlob } from "./journal/codec.ts";
export { sha256 } from "./journal/digest.ts";
export { type History, readDefinition, readHistory } from "./journal/history.ts";
export { isHeld, newClaim, runBusy } from "./journal/holder.ts";
export { type Definition, type JournalRecord, journalFormat, nameOf } from "./journal/record.ts";
export { createSecrets, type Secrets } from "./journal/secrets.ts";
export { checkManifest } from "./language/check.ts";
export { createPlanner, type Planner, type StepNode } from "./language/graph.ts";
export { checkInputs, parseTyped } from "./language/inputs.ts";
export { mismatch } from "./language/json-schema.ts";
export { pastCalls, pastPlace } from "./replay/decisions.ts";
export { keepSteps } from "./replay/fork.ts";
export { type Recording, readRecording } from "./replay/recording.ts";
export { replayRun } from "./replay/replay.ts";
export { findArtifact } from "./run/artifacts.ts";
export type { Attempt, Ending, ResumeOptions } from "./run/attempt.ts";
export { type Desk, openDesk } from "./run/desk.ts";
export { storedEvents } from "./run/feed.ts";
export { followJob } from "./run/follower.ts";
export { isQueued, latestJob, type Order, performJob, postJob } from "./run/job.ts";
export {
  answerApproval,
  approvalsOf,
  cancelRun,
  isReady,
  keptAnswersOf,
  resumeRun,
  runIdOf,
  startRun,
  submitRun,
} from "./run/lifecycle.ts";
export * from "./services.ts";
export { runtimeOfDelegate, runtimeOfStep, worksOn } from "./task/choices.ts";
export { transcriptOf } from "./task/transcript.ts";
