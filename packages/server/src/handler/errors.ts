// What a caller is told of an error. The host's own words name files, rules and people, so they are not passed on.
import { hasCode, type Problem, ReinsError } from "@reins/core";

/** An error that the handler wrote for the caller, who gets it whole. */
export class CallerError extends ReinsError {}

const expectedErrors: Record<string, string> = {
  RUN_NOT_FOUND: "There is no such run.",
  APPROVAL_NOT_FOUND: "There is no such approval.",
  ARTIFACT_NOT_FOUND: "There is no such artifact.",
  GRANT_NOT_FOUND: "There is no such grant.",
  COMPARISON_NOT_FOUND: "The run is not part of a comparison.",
  RUN_EXISTS: "That run id is taken.",
  RUN_BUSY: "The run is at work.",
  RUN_FINISHED: "The run has finished.",
  APPROVAL_ANSWERED: "The approval already has an answer, which stands.",
  APPROVAL_EXPIRED: "The approval has expired, and counts as refused.",
  CONFLICT: "The files have changed since.",
  NO_SNAPSHOTS: "The run's changes were not recorded.",
  SIGNAL_LIMIT: "The signal is too large, or the run holds all the signals that it can.",
  BODY_TOO_LARGE: "The request's body is too large.",
  UNSUPPORTED_MEDIA_TYPE: "The body must be JSON.",
};

/** The application may have to act on these, so it is told of them too. */
const reportedErrors: Record<string, string> = {
  INVALID_INPUT: "The request cannot be carried out as it is. The server's log says why.",
  HOST_BUSY: "The service has too much to do. Try again.",
  STORE_UNAVAILABLE: "The service is not available. Try again.",
};

/** Gives the error to send. `report` gets the true one, unless it is an everyday refusal. */
export function errorForCaller(thrown: unknown, report: (error: unknown) => void, isRevealed = false): ReinsError {
  if (thrown instanceof CallerError) return thrown;
  const code = ReinsError.is(thrown) ? thrown.code : "INTERNAL";
  if (!expectedErrors[code]) report(thrown);
  if (isRevealed && ReinsError.is(thrown)) return thrown;

  const message = expectedErrors[code] ?? reportedErrors[code];
  if (message) return new CallerError(code, message, { retry: (thrown as ReinsError).retry });
  return new CallerError("INTERNAL", "The request failed. The server's log says why.");
}

/** Runs work whose errors speak only of what the caller sent. */
export async function readingInput<Value>(work: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    if (!ReinsError.is(error)) throw error;
    throw new CallerError(error.code, error.message, { hint: error.hint, problems: error.problems });
  }
}

/** Rethrows an error, as the caller's if all that is wrong is the variables that they gave. */
export function blameVariables(error: unknown): never {
  const problems = hasCode(error, "INVALID_INPUT") ? (error as ReinsError).problems : [];
  const errors = problems.filter(({ severity }) => severity === "error");
  const isMismatch = ({ path, message }: Problem): boolean =>
    path?.[0] === "variables" && /^(The variable ".*" (must be|needs a value)|A value was given for)/.test(message);
  if (errors.length === 0 || !errors.every(isMismatch)) throw error;
  throw new CallerError("INVALID_INPUT", errors.map(({ message }) => message).join(" "));
}
