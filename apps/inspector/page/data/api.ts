import type { ErrorInfo, RunEvent } from "@reins/core";
import { readEventStream } from "./event-stream.ts";
import { sessionKey, signIn } from "./session.ts";

/** The server cuts each value to this many characters. The rest is fetched only if the user asks for it. */
export const clipLength = 8000;

/** `clipped` is set if the server cut a value inside. */
export type Clipped<Value> = Value & { clipped?: true };

export class ApiError extends Error {
  readonly code: string;
  constructor({ code, message, hint }: ErrorInfo) {
    super(hint ? `${message} ${hint}` : message);
    this.code = code;
  }
}

export function approvalPath(id: string): string {
  return `approvals/${encodeURIComponent(id)}`;
}

export function runPath(id: string, ...rest: (string | number)[]): string {
  return ["runs", id, ...rest].map(encodeURIComponent).join("/");
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const send = (): Promise<Response> =>
    fetch(`/api/${path}`, { ...init, headers: { Authorization: `Bearer ${sessionKey()}`, ...init.headers } });
  let response = await send();
  // There is no key yet, or the server has been started again since.
  if (response.status === 401 && (await signIn())) response = await send();
  if (response.ok) return response;
  const { error } = await response.json();
  throw new ApiError(error);
}

export async function get<Value>(path: string, signal?: AbortSignal): Promise<Value> {
  const response = await request(path, { signal });
  return response.json();
}

/** A `body` that is a string is JSON already. */
export async function post<Value>(path: string, body: object | string = {}): Promise<Value> {
  const headers = { "Content-Type": "application/json" };
  const json = typeof body === "string" ? body : JSON.stringify(body);
  const response = await request(path, { method: "POST", headers, body: json });
  return response.json();
}

/** A run's events in batches, until it stops. `EventSource` is of no use here, since it cannot send the token. */
export async function* eventBatches(
  id: string,
  after: number,
  { signal, follow = true }: { signal?: AbortSignal; follow?: boolean },
): AsyncGenerator<RunEvent[]> {
  const headers = { "Last-Event-ID": String(after) };
  const response = await request(`${runPath(id, "events")}?clip=${clipLength}${follow ? "" : "&follow=false"}`, {
    headers,
    signal,
  });
  if (!response.body) return;
  for await (const { events, failure } of readEventStream(response.body)) {
    yield events;
    if (failure) throw new ApiError(failure);
  }
}
