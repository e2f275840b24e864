/**
 * What each error code means, by section of docs/errors.md. Codes that share a row are separated by spaces.
 * A test holds this list to the codes in the source. It is kept here so that no package loads it at start-up.
 */
export const errorMeanings: Record<string, Record<string, string>> = {
  "Requests and runs": {
    INVALID_INPUT: "A bad definition, option or configuration. Nothing was started.",
    "RUN_NOT_FOUND APPROVAL_NOT_FOUND ARTIFACT_NOT_FOUND EVENT_NOT_FOUND GRANT_NOT_FOUND":
      "There is none, or it is another tenant's.",
    RUN_EXISTS: "The id is taken.",
    RUN_BUSY: "A live worker holds the run.",
    "RUN_FINISHED RUN_CLOSED": "The run has ended, or takes no more calls.",
    APPROVAL_ANSWERED: "An earlier answer stands.",
    LEASE_LOST: "Another worker took the run over.",
    DIVERGED: "A resumed task made another call than the recorded one.",
    ABANDONED: "In telemetry: the process died.",
    "RUN_FAILED STEP_FAILED MODEL_FAILED INTERNAL UNEXPECTED": "A failure with no code of its own.",
    SYSTEM_ERROR: "The operating system refused the command something.",
    "UNAUTHORIZED FORBIDDEN NOT_FOUND METHOD_NOT_ALLOWED BODY_TOO_LARGE UNSUPPORTED_MEDIA_TYPE":
      "The [HTTP API](http-api.md#errors) refused the request.",
  },
  Steps: {
    APPROVAL_DENIED: "An approval step was denied.",
    STEP_TIMEOUT: "The step passed its `timeoutMs`.",
    LIMIT_EXCEEDED: "A [manifest's limit](manifests.md#limits), or a fixed one, was passed.",
    "INVALID_CONDITION INVALID_TEMPLATE INVALID_URL INVALID_VARIABLE INVALID_SCHEMA":
      "That part of the manifest cannot be used.",
    SCHEMA_TOO_SLOW: "Checking a value took too long.",
    REDACTED_VALUE: "A hidden [secret](durability.md#secrets) would be used as data.",
    WEBHOOK_NOT_ALLOWED: "The URL is not in `webhooks.allow`.",
    "WEBHOOK_FAILED WEBHOOK_TIMEOUT": "The request failed, or took too long.",
    CODE_FAILED: "A `code` step failed, or ran out of memory.",
    "OUTPUT_LIMIT OUTPUT_UNREADABLE":
      "A `code` step's files pass a [limit](sandboxes.md#code-steps), or cannot be read.",
  },
  Models: {
    RATE_LIMITED: "429. Retried.",
    MODEL_UNAVAILABLE: "408, 409, 5xx, a network failure, a stream that breaks or ends early. Retried.",
    MODEL_STALLED: "Silence for `limits.modelIdleMs`; a ping or a keep-alive is no silence. Retried.",
    MODEL_NO_ANSWER: "[An ending that is no answer](models.md#what-counts-as-an-answer). Retried twice.",
    MODEL_TIMEOUT: "The manifest's `providerTimeoutMs` passed.",
    MODEL_AUTH: "401, 403, a missing or invalid key.",
    MODEL_CREDIT: "402, no credit or quota left.",
    MODEL_NOT_FOUND: "404.",
    MODEL_REJECTED: "Any other refusal, if no [repair](models.md#repairs) helps.",
    MODEL_REPLY_TOO_LARGE: "Over 16 Mi characters, 2,000 tool calls, 10,000 parts or 128 MiB as sent.",
    CONTEXT_OVERFLOW: "The request is too long, even with a shorter history.",
    "OUTPUT_TRUNCATED OUTPUT_EMPTY CONTENT_FILTERED": "The answer is cut off, blank or withheld.",
    OUTPUT_INVALID: "The answer does not fit `outputSchema`.",
    "TURN_LIMIT REPEATED_FAILURE DEPTH_LIMIT": "`maxTurns`, `maxRepeatedFailures` or `maxDepth` was reached.",
    "RUNTIME_UNAVAILABLE HARNESS_FAILED": "The harness cannot start, or its program failed.",
    POLICY_UNENFORCEABLE: "The harness kept a tool of its own.",
    UNSUPPORTED_INPUT: "The harness cannot take an attachment.",
  },
  "Tool calls": {
    DENIED: "The policy, a rule, a cap or the approver refused the call.",
    "DENY_REQUESTABLE APPROVAL_REQUIRED": "A program's call, or an open run's, needs approval.",
    IN_DOUBT: "A write [may have happened](durability.md#writes-in-doubt).",
    SUSPENDED: "An open run's call must wait for another reason.",
    "UNKNOWN_TOOL INVALID_ARGUMENTS": "The call has not run.",
    "TOOL_FAILED TOOL_TIMEOUT INVALID_OUTPUT CONNECTION_FAILED": "The call may have taken effect.",
    TOOL_MISSING: "The tool has gone since approval was asked for.",
    INVALID_ACTION: "An Action's `blastRadius` gave no count.",
    NO_RESULT: "Shown to a model for an earlier call that has no result.",
    "OUTPUT_TOO_LARGE NOT_UTF8": "The result cannot be given [as a value](tools.md#values-and-views).",
    "FILE_NOT_FOUND NOT_A_FILE FILE_TOO_LARGE FILE_ERROR PATH_CHANGED": "The [file](tools.md#files) cannot be used.",
    "EDIT_NO_MATCH EDIT_AMBIGUOUS": "`old` is absent, or occurs more than once.",
    PATTERN_TOO_SLOW: "`grep` made no progress.",
    "FETCH_FAILED PRIVATE_ADDRESS NOT_TEXT": "`web_fetch` failed, or refused the address or the content.",
    "SEARCH_FAILED NOT_CONFIGURED": "`web_search` failed, or is not set up.",
    "PROGRAM_FAILED ISOLATE_FAILED": "A program threw, or its thread failed.",
    PROGRAM_STUCK: "A program awaits what cannot settle.",
    "PROGRAM_CPU_LIMIT PROGRAM_MEMORY_LIMIT PROGRAM_CALL_LIMIT PROGRAM_RESULT_LIMIT PROGRAM_INPUT_LIMIT PROGRAM_CODE_LIMIT PROGRAM_STACK_OVERFLOW":
      "A program passed a [limit](code-mode.md#limits).",
  },
  "Snapshots and worktrees": {
    WORKSPACE_FAILED: "A worktree could not be made, or its changes recorded. Remove the cause, and resume.",
    GIT_UNAVAILABLE: "Git is missing, or older than 2.32.",
    GIT_FAILED: "A git command failed. The message has what git said.",
    DISK_FULL: "There is no room for a snapshot or a worktree. Free some, for example with `reins runs prune`.",
    FOLDER_TOO_LARGE: "A snapshot would take in more than 200,000 files or 2 GiB. Nothing was copied.",
    NO_SNAPSHOTS: "What the run changed was not recorded, so it can be neither shown nor undone.",
    CONFLICT: "A file has been changed since, so none was written.",
    COMMIT_MISSING: "This clone lacks the commit at which the run began. Fetch it.",
    CONTENT_MISSING: "A file's recorded content was pruned, or stayed on another machine.",
  },
  "Stores, sandboxes and workers": {
    STORE_UNAVAILABLE:
      "The disk is full, a lock is held, or the server is unreachable or refuses the login. Remove the cause, and resume.",
    STORE_DAMAGED:
      "A checksum fails, a commit is missing, or the data is another program's. Restore a backup; Reins repairs nothing.",
    STORE_TOO_NEW: "A later Reins wrote the store. Upgrade.",
    SANDBOX_UNAVAILABLE: "The command cannot be confined, so it is refused.",
    "COMPUTE_UNAVAILABLE MODAL_FAILED": "Temporal, or Modal, cannot be used.",
    "NO_WORKER WORKER_FAILED WORKER_LOST": "No worker took the run, or its workers died.",
    HOST_CLOSED: "The client's host closed. The run goes on.",
    PROTOCOL_ERROR: "Client and worker do not understand each other.",
  },
};
