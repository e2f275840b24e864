// Collects the credentials in the configuration and the environment, so that runs can redact them.
import { createSecrets, type Secrets } from "@reins/engine";
import { proxyPasswords } from "@reins/http-kit";
import { echoesOf } from "../network/secrets.ts";
import { credentialsIn, isCredential } from "./credential-names.ts";
import { expand, variablesIn, vendorKeys } from "./environment.ts";
import type { Settings } from "./settings.ts";

const wellKnownKeys = [
  ...Object.values(vendorKeys),
  "AWS_SECRET_ACCESS_KEY",
  "AWS_SESSION_TOKEN",
  "MODAL_TOKEN_SECRET",
];

type Exemptions = Pick<Settings["config"], "notSecret">;

/** Adds the credentials in the piece of configuration at `path`, and in the variables that it refers to. */
export function addSecretsInSettings(secrets: Secrets, config: Exemptions, value: unknown, path: string[]): void {
  if (typeof value === "object" && value !== null) {
    for (const [key, inner] of Object.entries(value)) addSecretsInSettings(secrets, config, inner, [...path, key]);
  }
  if (typeof value !== "string") return;

  const field = path.at(-1) ?? "";
  // A setting such as `apiKeyEnv` holds the name of a variable.
  if (field.endsWith("Env")) {
    addWholeVariable(secrets, config, value);
    return;
  }

  const isExempt = config.notSecret?.includes(field);
  const variables = variablesIn(value);
  for (const name of variables) {
    if (!isExempt && isCredential(field, variableValue(name))) addWholeVariable(secrets, config, name);
    else addSecretsInVariable(secrets, config, name);
  }
  if (isExempt) return;

  const source = `the setting ${path.join(".")}`;
  if (variables.length === 0) {
    for (const secret of credentialsIn(field, value)) secrets.add(secret, source);
  } else if (value.includes("://")) {
    secrets.add(URL.parse(value)?.password, source);
  }
}

/** Adds whatever in a variable looks like a credential. */
export function addSecretsInVariable(secrets: Secrets, config: Exemptions, name: string): void {
  if (config.notSecret?.includes(name)) return;
  for (const secret of credentialsIn(name, variableValue(name))) secrets.add(secret, `the variable ${name}`);
}

/** Adds a variable that is used as a credential, whatever it looks like. */
function addWholeVariable(secrets: Secrets, config: Exemptions, name: string): void {
  if (!config.notSecret?.includes(name)) secrets.add(variableValue(name), `the variable ${name}`);
}

function variableValue(name: string): string {
  return process.env[name]?.trim() ?? "";
}

export function secretsOf({ config, opened }: Settings): Secrets {
  const secrets = createSecrets();
  for (const name of wellKnownKeys) addWholeVariable(secrets, config, name);
  for (const password of proxyPasswords()) secrets.add(password, "the proxy's address");
  for (const name of Object.keys(config.secrets ?? {})) {
    for (const echo of echoesOf(variableValue(name))) secrets.add(echo, `the variable ${name}`);
  }
  // Commands inherit these, and so can print them.
  for (const name of config.environment ?? []) addSecretsInVariable(secrets, config, name);

  const { providers, connections, webhooks, web, runtimes, store, compute, sandbox, artifacts } = config;
  const sections = { providers, connections, webhooks, web, runtimes, store, compute, sandbox, artifacts };
  addSecretsInSettings(secrets, config, sections, []);
  addSecretsInSettings(secrets, config, opened?.offeredServers, ["offeredServers"]);
  for (const { webhook } of Object.values(config.triggers ?? {})) {
    if (webhook) addWholeVariable(secrets, config, webhook.secretEnv);
  }
  if (config.notify) addWholeVariable(secrets, config, "REINS_TOKEN");
  for (const { url } of config.notify ?? []) addReceiver(secrets, config, url);
  return secrets;
}

/** Whoever has a chat's webhook URL can post to the chat. An address with nothing after its host is no such key. */
function addReceiver(secrets: Secrets, config: Exemptions, written: string): void {
  if (variablesIn(written).some((name) => config.notSecret?.includes(name))) return;
  try {
    const url = expand(written, "notify");
    const { href, origin } = new URL(url);
    if (href !== `${origin}/`) secrets.add(url, "the setting notify");
  } catch {
    // A URL that cannot be made is reported when it is needed.
  }
}
