import type { AgentPrincipal } from "@reins/core";
import { createSecrets, type Secrets, type Services } from "@reins/engine";
import { identityOf } from "../identity.ts";

/** A session may still be using this many of its latest tokens: an access token and a refresh token. */
const mostInUse = 2;
/** How many tokens are kept for one principal, besides those in use. */
const mostRetired = 32;
/** How many principals' tokens are kept, besides those who have an attempt or a session. */
const mostIdle = 1000;

/** The tokens that sessions obtain while the host runs. Each is a secret only in the runs of its principal. */
export interface Tokens extends Pick<Services, "secrets" | "secretsFor"> {
  /** Gives the function that notes one session's tokens. Those of a session with no owner are everybody's secrets. */
  collect(owner: AgentPrincipal | undefined, source: string, closed: Promise<void>): (token: string) => void;
}

interface Token {
  value: string;
  source: string;
}

interface Account {
  secrets: Secrets;
  /** For each open session, its tokens in use. */
  sessions: Set<Token[]>;
  /** The oldest comes first. */
  retired: Token[];
  holds: number;
}

function newAccount(base: Secrets): Account {
  return { secrets: createSecrets(base), sessions: new Set(), retired: [], holds: 0 };
}

/** Moves tokens out of use, and brings the account's secrets up to date. */
function retire(account: Account, tokens: Token[]): void {
  const others = account.retired.filter((old) => !tokens.some(({ value }) => value === old.value));
  account.retired = [...others, ...tokens].slice(-mostRetired);
  account.secrets.clear();
  for (const { value, source } of [account.retired, ...account.sessions].flat()) account.secrets.add(value, source);
}

export function createTokens(configured: Secrets): Tokens {
  const shared = newAccount(configured);
  const accounts = new Map<string, Account>();
  /** Identities, with the one that was used longest ago first. */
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
    if (idle.size <= mostIdle) return;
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
        retire(account, inUse.splice(0, inUse.length - mostInUse));
      };
    },
  };
}
