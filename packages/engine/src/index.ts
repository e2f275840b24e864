// The host's view of the engine. Applications use @reins/host, whose names are the stable ones.

export { answerApproval, approvalsOf, keptAnswersOf, runIdOf } from "./attempt/answers.ts";
export type { Attempt, ResumeOptions } from "./attempt/attempt.ts";
export type { Ending } from "./attempt/ending.ts";
export { storedEvents } from "./attempt/feed.ts";
export { followUpsOf, notedFollowUps, noteFollowUp } from "./attempt/follow-ups.ts";
export { followJob } from "./attempt/follower.ts";
export { isQueued, latestJob, type Order, performJob, postJob } from "./attempt/job.ts";
export {
  cancelRun,
  endForFollowUp,
  followUpThatEnded,
  isOver,
  isReady,
  refuseIfContinued,
  resumeRun,
  startRun,
  submitRun,
} from "./attempt/lifecycle.ts";
export { replayRun } from "./attempt/replay-run.ts";
export { type OpenRunSession, openSession } from "./attempt/session.ts";
export { lastSignalledAt, postSignal } from "./attempt/signals.ts";
export { capDenial } from "./call/caps.ts";
export { variablesNamedBy } from "./call/program-variables.ts";
export { isNamed } from "./call/toolset.ts";
export type { AdmissionRequest, Admit } from "./context/admission.ts";
export { findArtifact } from "./context/artifacts.ts";
export { systemClock } from "./context/clock.ts";
export { Halt, suspend } from "./context/halt.ts";
export { createLimiter, type Limiter } from "./context/limiter.ts";
export { closeMailbox, mailboxOf, messageKey, type SentMessage } from "./context/messages.ts";
export { pace } from "./context/pace.ts";
export type * from "./context/quota.ts";
export * from "./context/services.ts";
export { sleep, unlessAborted } from "./context/timing.ts";
export type * from "./context/workspace.ts";
export { decode, hydrate, readBlob, readPages } from "./journal/codec.ts";
export { sha256 } from "./journal/digest.ts";
export { findEarlierRun, identityOf, ownerDigestOf } from "./journal/earlier-run.ts";
export * from "./journal/file-records.ts";
export { type History, readDefinition, readHistory } from "./journal/history.ts";
export { keys } from "./journal/keys.ts";
export { isBusyNeighbour, isHeld, isKnownDead, newClaim, runBusy } from "./journal/lease.ts";
export { recordedMoveRequests } from "./journal/moves.ts";
export {
  type Definition,
  type ExpandedCommand,
  type JournalRecord,
  journalFormat,
  type KeptStep,
  type MoveRequest,
  nameOf,
  type PlaceFacts,
  pathOf,
} from "./journal/record.ts";
export { createSecrets, type Secrets } from "./journal/secrets.ts";
export type { Entry, Slot } from "./journal/tree.ts";
export { type InitialLabels, joinLabels, labelNames, through } from "./labels/sets.ts";
export { checkManifest } from "./language/check.ts";
export { isClosedSchema } from "./language/closed-schema.ts";
export { createPlanner } from "./language/graph.ts";
export { checkInputs, fitsType, parseTyped } from "./language/inputs.ts";
export { codeReads } from "./language/interpreters.ts";
export { mismatch } from "./language/json-schema.ts";
export { childrenOf, kindOf, toolsNamedBy } from "./language/kinds.ts";
export type { Planner, StepNode } from "./language/plan.ts";
export { joinCommand } from "./language/shell-template.ts";
export { splitPath } from "./language/variables.ts";
export { stepsOf, type Visit } from "./language/walk.ts";
export { engineUrl } from "./location.ts";
export { pastAnswers, pastCalls, pastPlace } from "./replay/decisions.ts";
export { keepSteps } from "./replay/fork.ts";
export { labelsLeftBy } from "./replay/inherited-labels.ts";
export { followsLabels, type Recording, readRecording } from "./replay/recording.ts";
export { choiceOfDelegate, choiceOfStep, coderKey, worksOn } from "./task/choices.ts";
export { forgetConversations, openingOf } from "./task/earlier.ts";
export { fallbacksFrom } from "./task/move/fallback.ts";
export { appliesTo, modelAt, targetAfter } from "./task/move/target.ts";
export { readTranscript } from "./task/run-transcript.ts";
