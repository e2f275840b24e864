import type { AgentPrincipal } from "@reins/core";
import { createSecrets, type Secrets, type Services } from "@reins/engine";
import { identityOf } from "../principal.ts";

/** A session may still be using this many of its latest tokens: an access token and a refresh token. */
const maxTokensInUse = 2;
/** How many tokens are kept for one principal, besides those in use. */
const maxRetiredTokens = 32;
/** How many principals' tokens are kept, besides those who have an attempt or a session. */
const maxIdleAccounts = 1000;

/**
 * The OAuth tokens that MCP sessions obtain while the host runs. Each is redacted only in the runs of its principal.
 */
export interface Tokens extends Pick<Services, "secrets" | "secretsFor"> {
  /** Gives the function to call with each token of one session. Without an `owner`, they are redacted in every run. */
  collect(owner: AgentPrincipal | undefined, source: string, closed: Promise<void>): (token: string) => void;
}

interface Token {
  value: string;
  source: string;
}

/** The tokens of one principal. */
interface Account {
  secrets: Secrets;
  /** For each open session, its tokens in use. */
  sessions: Set<Token[]>;
  /** Tokens that are out of use but may still be valid, oldest first. */
  retired: Token[];
  /** How many attempts and sessions are using the account. */
  holds: number;
}

function newAccount(base: Secrets): Account {
  return { secrets: createSecrets(base), sessions: new Set(), retired: [], holds: 0 };
}

/** Moves tokens out of use, and brings the account's secrets up to date. */
function retire(account: Account, tokens: Token[]): void {
  const others = account.retired.filter((old) => !tokens.some(({ value }) => value === old.value));
  account.retired = [...others, ...tokens].slice(-maxRetiredTokens);

  account.secrets.clear();
  for (const { value, source } of [account.retired, ...account.sessions].flat()) account.secrets.add(value, source);
}

export function createTokens(configured: Secrets): Tokens {
  const shared = newAccount(configured);
  const accounts = new Map<string, Account>();
  /** The identities of the accounts that nobody holds, least recently used first. */
  const idle = new Set<string>();

  function hold(principal: AgentPrincipal, until: Promise<void>): Account {
    const identity = identityOf(principal);
    const account = accounts.get(identity) ?? newAccount(shared.secrets);
    accounts.set(identity, account);
    idle.delete(identity);
    account.holds++;
    until.then(() => release(identity, account));
    return account;
  }

  function release(identity: string, account: Account): void {
    account.holds--;
    if (account.holds > 0) return;

    const hasTokens = account.secrets.list().length > shared.secrets.list().length;
    if (hasTokens) idle.add(identity);
    else accounts.delete(identity);

    if (idle.size <= maxIdleAccounts) return;
    const [oldest = identity] = idle;
    idle.delete(oldest);
    accounts.delete(oldest);
  }

  return {
    secrets: shared.secrets,
    secretsFor(principal, until) {
      const account = until ? hold(principal, until) : accounts.get(identityOf(principal));
      return (account ?? shared).secrets;
    },
    collect(owner, source, closed) {
      const account = owner ? hold(owner, closed) : shared;
      const inUse: Token[] = [];
      account.sessions.add(inUse);
      closed.then(() => {
        account.sessions.delete(inUse);
        retire(account, inUse);
      });
      return (value) => {
        inUse.push({ value, source });
        const replaced = inUse.splice(0, inUse.length - maxTokensInUse);
        retire(account, replaced);
      };
    },
  };
}
