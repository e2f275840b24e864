import type { PrincipalInput } from "@reins/core";

export interface LoginOptions {
  /**
   * Shows a person the sign-in page, which sends their browser back to this machine's loopback. If the browser is on
   * another machine, resolve with the address that it ended at.
   */
  open(url: string): unknown;
  /** Whose runs use the sign-in. By default the local user's. */
  principal?: PrincipalInput;
  /** Gives up. Without it, the sign-in gives up after ten minutes. */
  signal?: AbortSignal;
}

export interface LoginResult {
  connection: string;
  scopes: string[];
}

export interface LogoutResult {
  connection: string;
  wasSignedIn: boolean;
  /** Whether the authorization server confirmed that the tokens no longer work. They are forgotten either way. */
  revoked: boolean;
}
