import { stripVTControlCharacters } from "node:util";
import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError, UnauthorizedError } from "@modelcontextprotocol/client";
import { messageOf, ReinsError } from "@reins/core";
import { type Server, withoutSecrets } from "./setup.ts";

/** Stands in for the reply to a request whose stream ended without one. */
export const streamEnded = { code: -32000, message: "the stream ended before the reply" };

const longestCause = 1000;
const mayHaveRun = "The call may have taken effect, so check before you repeat it.";

export function startFailure(server: Server, error: unknown, diagnosis: string): ReinsError {
  const refused =
    error instanceof UnauthorizedError || (error instanceof SdkHttpError && [401, 403].includes(error.status));
  const keys = server.config.command ? "command, args and env" : refused ? "auth and headers" : "url and transport";
  const message = `Could not connect to the MCP server "${server.name}": ${cause(server, error)}.${diagnosis}`;
  if (ReinsError.is(error) && error.code === "SANDBOX_UNAVAILABLE") {
    const hint = "Only `sandbox: local` on the host confines a server, and `reins doctor` says what that needs here.";
    return failure(server, "CONNECTION_FAILED", message, hint);
  }
  return failure(server, "CONNECTION_FAILED", message, `Check the connection's ${keys}, and its connectTimeoutMs.`);
}

export function callFailure(server: Server, tool: string, error: unknown, diagnosis: string): ReinsError {
  const who = `The MCP server "${server.name}"`;
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
    const message = `${who} did not answer ${tool} within ${server.config.toolTimeoutMs} ms.${diagnosis}`;
    return failure(server, "TOOL_TIMEOUT", message, mayHaveRun);
  }
  if (error instanceof ProtocolError && !error.message.includes(streamEnded.message)) {
    return failure(server, "TOOL_FAILED", `${who} failed ${tool}: ${cause(server, error)}.`, "Check the arguments.");
  }
  const message = `${who} was lost during ${tool}: ${cause(server, error)}.${diagnosis}`;
  return failure(server, "CONNECTION_FAILED", message, `${mayHaveRun} The next call reconnects.`);
}

/** Finishes a sentence about the server. */
export function relistFault(server: Server, error: unknown): string {
  return `could not list its tools again, so the earlier list is used: ${stripVTControlCharacters(cause(server, error))}`;
}

function cause(server: Server, error: unknown): string {
  const status = error instanceof SdkHttpError ? `HTTP ${error.status}, ` : "";
  const text = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return status + withoutSecrets(server, text).slice(0, longestCause).replace(/\s+/g, " ").replace(/[. ]$/, "");
}

function failure(server: Server, code: string, message: string, hint: string): ReinsError {
  return new ReinsError(code, withoutSecrets(server, stripVTControlCharacters(message)), { hint });
}
