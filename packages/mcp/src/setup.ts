import { type ConnectionConfig, ReinsError } from "@reins/core";

/** Keeps one principal's sign-in to one connection, as text. */
export interface LoginStore {
  read(): Promise<string | undefined>;
  /** Without a text, removes the sign-in. */
  write(text: string | undefined): Promise<void>;
  /** Runs `work` while no other caller does, in any process. */
  exclusively<Value>(work: () => Promise<Value>): Promise<Value>;
}

export interface LoginRequest {
  store: LoginStore;
  /** Shows a person the sign-in page. If their browser cannot reach this machine, it gives the address that it ended at. */
  open(url: string): unknown;
  signal: AbortSignal;
}

export interface ConnectionSetup {
  cwd: string;
  /** The environment that a stdio server inherits. Its connection's own `env` overrides it. */
  env: Record<string, string>;
  /** Confines a stdio server whose connection says `sandbox: true`. */
  wrap?(argv: string[]): Promise<{ argv: string[]; dispose(): Promise<void> }>;
  /** The bearer token for `auth.type: oauth`. Asked again when the server refuses the last one. */
  credentials?(request: { connection: string; profile: string }): Promise<string>;
  /** The sign-in, for a connection that has no other credentials. */
  login?: LoginStore;
  /** Called with each token that is obtained, so that it can be redacted. */
  onSecret?(secret: string): void;
}

/** A connection whose settings have been checked. */
export interface Server {
  name: string;
  config: ConnectionConfig;
  setup: ConnectionSetup;
  /** Removed from error messages, where a server may echo them. */
  secrets: Set<string>;
}

const stdioKeys = ["args", "env", "cwd", "sandbox"] as const;
const remoteKeys = ["transport", "headers", "auth"] as const;
const secretName = /auth|cookie|credential|key|pass|secret|token/i;

/** Refuses a connection with a setting that could not take effect. */
export function describeServer(name: string, config: ConnectionConfig, setup: ConnectionSetup): Server {
  function refuse(reason: string, hint: string): never {
    throw new ReinsError("INVALID_INPUT", `The connection "${name}" ${reason}.`, { hint });
  }

  const { command, url, auth } = config;
  if (!command === !url) refuse("needs exactly one of command and url", "Use command for a local server.");
  const misplaced = (command ? remoteKeys : stdioKeys).find((key) => isSet(config[key]));
  if (misplaced) refuse(`sets ${misplaced}, which has no effect with ${command ? "command" : "url"}`, "Remove it.");
  const address = URL.parse(url ?? "");
  if (url && (!address || !/^https?:$/.test(address.protocol) || address.username || address.password)) {
    const hint = "Write it like https://host/mcp, and put any credentials under auth or headers.";
    refuse("has a url that is not a plain http or https address", hint);
  }
  if (config.sandbox && !setup.wrap) {
    refuse("asks for a sandbox, and the host's cannot confine a server", "Use sandbox: local on the host.");
  }
  if (auth?.type === "oauth" && config.shared) {
    refuse("is shared, and its token belongs to one principal", "Remove `shared`, or use a bearer token.");
  }
  if (auth?.type === "oauth" && !setup.credentials) {
    refuse("uses auth.type oauth, and the host has no credentials callback", "Supply one, or use a bearer token.");
  }
  if (auth?.type === "login" && auth.clientSecret && !auth.clientId) {
    refuse("has a clientSecret and no clientId", "Add auth.clientId.");
  }

  const named = Object.entries({ ...config.env, ...config.headers }).filter(([key]) => secretName.test(key));
  const secrets = new Set(named.map(([, value]) => value.replace(/^(Bearer|Basic) /i, "")));
  for (const [key, value] of Object.entries(auth ?? {})) {
    if (secretName.test(key) && typeof value === "string") secrets.add(value);
  }
  return { name, config, setup, secrets };
}

/** Has a token that was obtained redacted from now on, and returns it. */
export function registerSecret({ setup, secrets }: Server, secret: string): string {
  if (secret && !secrets.has(secret)) setup.onSecret?.(secret);
  secrets.add(secret);
  return secret;
}

export function withoutSecrets({ secrets }: Server, text: string): string {
  let redacted = text;
  for (const secret of secrets) {
    // A value as short as "1" is a flag, and replacing it would garble the message.
    if (secret.length >= 6) redacted = redacted.replaceAll(secret, "[redacted]");
  }
  return redacted;
}

function isSet(value: ConnectionConfig[keyof ConnectionConfig]): boolean {
  if (typeof value !== "object") return Boolean(value);
  return Object.keys(value).length > 0 && !("type" in value && value.type === "none");
}
