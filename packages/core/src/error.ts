/** One thing wrong with a definition or a set-up, located as closely as is known. */
export interface Problem {
  severity: "error" | "warning";
  message: string;
  /** What to do about it. */
  hint?: string;
  /** The field, from the root of the definition. */
  path?: (string | number)[];
  file?: string;
  line?: number;
  column?: number;
}

export interface ErrorDetails extends ErrorOptions {
  hint?: string;
  problems?: Problem[];
  /** Present when trying again may help. `afterMs` is a wait that the other side asked for. */
  retry?: { afterMs?: number };
}

const marker = Symbol.for("reins.error");

/** The one error type. `code` is stable and in upper snake case; `INVALID_INPUT` means that nothing was started. */
export class ReinsError extends Error {
  override readonly name = "ReinsError";
  readonly code: string;
  readonly hint: string | undefined;
  readonly problems: Problem[];
  readonly retry: { afterMs?: number } | undefined;

  constructor(code: string, message: string, details: ErrorDetails = {}) {
    super(message, details);
    this.code = code;
    this.hint = details.hint;
    this.problems = details.problems ?? [];
    this.retry = details.retry;
    Object.defineProperty(this, marker, { value: true });
  }

  /** Unlike `instanceof`, this also recognises errors from another copy of the package. */
  static is(error: unknown): error is ReinsError {
    return typeof error === "object" && error !== null && marker in error;
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return ReinsError.is(error) && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Writes a path like `steps[0].prompt`. */
export function formatPath(path: readonly (string | number)[]): string {
  const parts = path.map((part, at) => {
    if (typeof part === "number") return `[${part}]`;
    return at === 0 ? part : `.${part}`;
  });
  return parts.join("");
}

/** Writes a problem like `agent.yaml:4:7: steps[0].prompt: what is wrong. What to do.` */
export function formatProblem({ file, line, column, path, message, hint }: Problem): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(":");
  return [place, formatPath(path ?? []), hint ? `${message} ${hint}` : message].filter(Boolean).join(": ");
}

/** Throws `INVALID_INPUT`, carrying every problem, if any of them is an error. */
export function refuseErrors(problems: Problem[]): void {
  const errors = problems.filter((problem) => problem.severity === "error");
  if (errors.length > 0) throw new ReinsError("INVALID_INPUT", errors.map(formatProblem).join("\n"), { problems });
}
