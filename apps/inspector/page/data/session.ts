// The token stays in the tab that was given it. What all tabs share is a session key, which dies with the server.
// Both kinds of storage belong to one origin, port included. A cookie would go to every port of this machine.

/** Takes the token out of the address bar. It comes in the fragment, which is sent to no server. */
export function adoptToken(): boolean {
  if (!location.hash.startsWith("#token=")) return false;
  setToken(location.hash);
  history.replaceState(null, "", "/");
  return true;
}

/** Takes a token, or the address that holds one. */
export function setToken(given: string): void {
  sessionStorage.setItem("token", given.replace(/^.*#token=/s, "").replace(/[^!-~]/g, ""));
}

export function hasToken(): boolean {
  return sessionStorage.getItem("token") !== null;
}

export function sessionKey(): string {
  return localStorage.getItem("sessionKey") ?? "";
}

/** Trades this tab's token for a session key. Resolves to whether the server took it. */
export async function signIn(): Promise<boolean> {
  if (!hasToken()) return false;
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const response = await fetch("/api/session", { method: "POST", headers });
  if (!response.ok) return false;
  const { key } = await response.json();
  localStorage.setItem("sessionKey", key);
  return true;
}
