import { RequestError } from "@agentclientprotocol/sdk";
import { type ErrorInfo, formatProblem, messageOf, ReinsError } from "@reins/core";

const invalidParams = -32602;
const internalError = -32603;

/** An editor shows only an error's message, so the hint goes there too. */
export function protocolError({ code, message, hint }: ErrorInfo, runId?: string): RequestError {
  const text = hint ? `${message}\n${hint}` : message;
  return new RequestError(code === "INVALID_INPUT" ? invalidParams : internalError, text, { code, runId });
}

/** Wraps a request's handler, so that the editor is told the cause of a failure and not "Internal error". */
export function reportingErrors<Context, Result>(
  handler: (context: Context) => Promise<Result>,
): (context: Context) => Promise<Result> {
  return async (context) => {
    try {
      return await handler(context);
    } catch (error) {
      if (error instanceof RequestError) throw error;
      if (!ReinsError.is(error)) throw protocolError({ code: "UNEXPECTED", message: messageOf(error) });
      const problems = error.problems.filter(({ severity }) => severity === "error").map(formatProblem);
      throw protocolError({ code: error.code, message: problems.join("\n") || error.message, hint: error.hint });
    }
  };
}
