import type { ErrorInfo, RunEvent } from "@reins/core";
import { sessionKey, signIn } from "./session.ts";

/** Characters of one value that are fetched unasked. */
export const clip = 8000;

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
  throw new ApiError((await response.json()).error);
}

export async function get<Value>(path: string, signal?: AbortSignal): Promise<Value> {
  return (await request(path, { signal })).json();
}

export async function post<Value>(path: string, body: object = {}): Promise<Value> {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** A run's events in batches, until it stops. `EventSource` is of no use here, since it cannot send the token. */
export async function* eventBatches(id: string, after: number, signal: AbortSignal): AsyncGenerator<RunEvent[]> {
  const headers = { "Last-Event-ID": String(after) };
  const response = await request(`${runPath(id, "events")}?clip=${clip}`, { headers, signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const messages = (unfinished + chunk.value).split("\n\n");
    unfinished = messages.pop() ?? "";
    const dataOf = (message: string): string => message.slice(message.indexOf("data: ") + "data: ".length);
    yield messages.filter((message) => /^(id|data): /.test(message)).map((message) => JSON.parse(dataOf(message)));
    const failure = messages.find((message) => message.startsWith("event: failure"));
    if (failure) throw new ApiError(JSON.parse(dataOf(failure)));
  }
}
