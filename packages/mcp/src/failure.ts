import { stripVTControlCharacters } from "node:util";
import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { messageOf, ReinsError } from "@reins/core";
import { usesLogin } from "./login/saved.ts";
import { quote } from "./remote-tool.ts";
import { type Server, withoutSecrets } from "./setup.ts";

/** Stands in for the reply to a request whose stream ended without one. */
export const streamEnded = { code: -32000, message: "the stream ended before the reply" };

const maxCauseLength = 1000;
const mayHaveRun = "The call may have taken effect, so check before you repeat it.";

/** A sign-in could not be renewed, so the request that needed it has not run. */
export class RenewalError extends Error {}

/** The error for a refusal that a sign-in would lift. */
export function signInNeeded(server: Server, error: unknown): ReinsError | undefined {
  const { name, config, setup } = server;
  if (!setup.login || !usesLogin(config)) return undefined;
  const status = (error instanceof SdkHttpError && error.status) || (error instanceof SseError && error.code);
  const lacksScope = error instanceof InsufficientScopeError;
  if (!lacksScope && status !== 401 && !(error instanceof UnauthorizedError)) return undefined;

  const need = lacksScope ? `with the scope ${quote(error.requiredScope ?? "")}` : "(HTTP 401)";
  const otherwise =
    config.auth || lacksScope ? "" : " If it takes a key instead, check the connection's auth and headers.";
  const hint = `Sign in with \`reins login ${name}\`. A sign-in is for one principal and one url.${otherwise}`;
  return failure(server, "CONNECTION_FAILED", `The MCP server "${name}" needs a sign-in ${need}.`, hint);
}

export function loginFailure(server: Server, error: unknown): ReinsError {
  const message = `Could not sign in to the MCP server "${server.name}": ${describeCause(server, error)}.`;
  const hint = "If it registers no clients by itself, register one with it, and set auth.clientId and auth.port.";
  return failure(server, "CONNECTION_FAILED", message, hint);
}

export function startFailure(server: Server, error: unknown, diagnosis: string): ReinsError {
  const refusal = signInNeeded(server, error);
  if (refusal) return refusal;
  const message = `Could not connect to the MCP server "${server.name}": ${describeCause(server, error)}.${diagnosis}`;
  if (ReinsError.is(error) && error.code === "SANDBOX_UNAVAILABLE") {
    const hint = "Only `sandbox: local` on the host confines a server, and `reins doctor` says what that needs here.";
    return failure(server, "CONNECTION_FAILED", message, hint);
  }
  const hint = `Check the connection's ${settingsToCheck(server, error)}, and its connectTimeoutMs.`;
  return failure(server, "CONNECTION_FAILED", message, hint);
}

function settingsToCheck({ config }: Server, error: unknown): string {
  if (config.command) return "command, args, cwd and env";
  const isRefused =
    error instanceof UnauthorizedError || (error instanceof SdkHttpError && [401, 403].includes(error.status));
  return isRefused ? "auth and headers" : "url and transport";
}

export function callFailure(server: Server, tool: string, error: unknown, diagnosis: string): ReinsError {
  const who = `The MCP server "${server.name}"`;
  if (error instanceof RenewalError) {
    const message = `${who} did not run ${tool}: ${describeCause(server, error)}.`;
    return failure(server, "CONNECTION_FAILED", message, "The sign-in is kept, so try again later.");
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
    const message = `${who} did not answer ${tool} within ${server.config.toolTimeoutMs} ms.${diagnosis}`;
    return failure(server, "TOOL_TIMEOUT", message, mayHaveRun);
  }
  if (error instanceof ProtocolError && !error.message.includes(streamEnded.message)) {
    return failure(
      server,
      "TOOL_FAILED",
      `${who} failed ${tool}: ${describeCause(server, error)}.`,
      "Check the arguments.",
    );
  }
  const message = `${who} was lost during ${tool}: ${describeCause(server, error)}.${diagnosis}`;
  return failure(server, "CONNECTION_FAILED", message, `${mayHaveRun} The next call reconnects.`);
}

/** Follows the words `The MCP server "name"`. */
export function relistWarning(server: Server, error: unknown): string {
  return `could not list its tools again, so the earlier list is used: ${stripVTControlCharacters(describeCause(server, error))}`;
}

function describeCause(server: Server, error: unknown): string {
  const status = error instanceof SdkHttpError ? `HTTP ${error.status}, ` : "";
  const text = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  const shortened = withoutSecrets(server, text).slice(0, maxCauseLength);
  return status + shortened.replace(/\s+/g, " ").replace(/[. ]$/, "");
}

function failure(server: Server, code: string, message: string, hint: string): ReinsError {
  return new ReinsError(code, withoutSecrets(server, stripVTControlCharacters(message)), { hint });
}
