const decimal = /^\d+(\.\d+)?$/;

/** The wait that a server asks for: in `retry-after-ms`, in `Retry-After`, or in the RetryInfo of Google's body. */
export function retryAfterMs(headers: Record<string, string | undefined>, body = ""): number | undefined {
  const { "retry-after-ms": milliseconds = "", "retry-after": after = "" } = headers;
  if (decimal.test(milliseconds)) return Math.ceil(Number(milliseconds));
  if (decimal.test(after)) return Math.ceil(Number(after) * 1000);
  // Date.parse also accepts the likes of "-1".
  const date = /[a-z]/i.test(after) ? Date.parse(after) : Number.NaN;
  if (!Number.isNaN(date)) return Math.max(0, date - Date.now());
  const seconds = /"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"/.exec(body)?.[1];
  return seconds === undefined ? undefined : Math.ceil(Number(seconds) * 1000);
}
