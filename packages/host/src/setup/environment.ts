import { unsetVariable } from "@reins/core";
import { createSecrets, type Secrets } from "@reins/engine";
import { proxyPasswords } from "@reins/http-kit";
import { credentialsIn, isCredential } from "./credential-names.ts";
import type { Settings } from "./settings.ts";

type Exemptions = Pick<Settings["config"], "notSecret">;

export const vendorKeys = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  google: "GOOGLE_GENERATIVE_AI_API_KEY",
} as const;

const reference = /\$\{(\w+)(?::-([^}]*))?\}/g;

export function readVariable(name: string, usedBy: string): string {
  const value = process.env[name]?.trim();
  if (value) return value;
  throw unsetVariable(name, usedBy);
}

/** Fills in `${NAME}` and `${NAME:-default}` in every string of a value. */
export function expand<Value>(value: Value, usedBy: string): Value {
  const fill = (_whole: string, name: string, fallback?: string): string =>
    fallback === undefined ? readVariable(name, usedBy) : process.env[name] || fallback;
  return JSON.parse(JSON.stringify(value), (_key, item) =>
    typeof item === "string" ? item.replace(reference, fill) : item,
  );
}

/** Notes the credentials in the piece of configuration at `path`, and in the variables that it refers to. */
export function noteSettings(secrets: Secrets, config: Exemptions, value: unknown, path: string[]): void {
  if (typeof value === "object" && value !== null) {
    for (const [key, inner] of Object.entries(value)) noteSettings(secrets, config, inner, [...path, key]);
  }
  if (typeof value !== "string") return;
  const field = path.at(-1) ?? "";
  if (field.endsWith("Env")) {
    noteKey(secrets, config, value);
    return;
  }
  const isExempt = config.notSecret?.includes(field);
  const variables = [...value.matchAll(reference)].map(([, name = ""]) => name);
  for (const name of variables) {
    if (!isExempt && isCredential(field, variableValue(name))) noteKey(secrets, config, name);
    else noteVariable(secrets, config, name);
  }
  if (isExempt) return;
  const source = `the setting ${path.join(".")}`;
  if (variables.length === 0) for (const secret of credentialsIn(field, value)) secrets.add(secret, source);
  else if (value.includes("://")) secrets.add(URL.parse(value)?.password, source);
}

/** Notes whatever in a variable looks like a credential. */
export function noteVariable(secrets: Secrets, config: Exemptions, name: string): void {
  if (config.notSecret?.includes(name)) return;
  for (const secret of credentialsIn(name, variableValue(name))) secrets.add(secret, `the variable ${name}`);
}

/** Notes a variable that is used as a credential, whatever it looks like. */
function noteKey(secrets: Secrets, config: Exemptions, name: string): void {
  if (!config.notSecret?.includes(name)) secrets.add(variableValue(name), `the variable ${name}`);
}

function variableValue(name: string): string {
  return process.env[name]?.trim() ?? "";
}

export function secretsOf({ config }: Settings): Secrets {
  const secrets = createSecrets();
  for (const name of [...Object.values(vendorKeys), "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "MODAL_TOKEN_SECRET"])
    noteKey(secrets, config, name);
  for (const password of proxyPasswords()) secrets.add(password, "the proxy's address");
  // Commands inherit these, and so can print them.
  for (const name of config.environment ?? []) noteVariable(secrets, config, name);
  const { providers, connections, webhooks, web, runtimes, store, compute, sandbox, artifacts } = config;
  const sections = { providers, connections, webhooks, web, runtimes, store, compute, sandbox, artifacts };
  noteSettings(secrets, config, sections, []);
  return secrets;
}
