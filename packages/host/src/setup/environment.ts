import { unsetVariable } from "@reins/core";
import { createSecrets, type Secrets } from "@reins/engine";
import { proxyPasswords } from "@reins/http-kit";
import type { Settings } from "./settings.ts";

export const vendorKeys = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  google: "GOOGLE_GENERATIVE_AI_API_KEY",
} as const;

const reference = /\$\{(\w+)(?::-([^}]*))?\}/g;
const secretName = /key|token|secret|passw|credential|auth|cookie/i;
/** Whole words of a variable's name, so that `GIT_AUTHOR_NAME` and `TOKENIZERS_PARALLELISM` are not among them. */
const credentialName =
  /(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|COOKIE)S?\d*(?:_|$)|(?:^|_)(?:PAT|PASS|PWD|AUTH|AUTHORIZATION|JWT|BEARER|DSN)(?:_|$)/i;
/** Such a variable says where a credential is, or how it is used. */
const aboutCredential = /^PWD$|_(?:FILE|PATH|DIR|SOCK|URL|URI|HOST|NAME|USER|USERNAME|TYPE|MODE|METHOD)$/i;
/** How the tokens of well-known services start. */
const credentialShape = /^(?:sk-|[sr]k_live_|gh[opsur]_|github_pat_|glpat-|xox[abps]-|npm_|hf_|AIza|eyJ)[\w.-]{16,}$/;
/** A key in Base64 may start with a slash too, but has both cases and digits in a long run. */
const filePath = /^[.~]*\/(?!.*[A-Za-z\d+]{20})[^+=]*$/;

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

/** Notes the credentials in a piece of configuration: whatever a field or a variable with such a name holds. */
export function noteSecrets(secrets: Secrets, value: unknown, field = ""): void {
  if (typeof value === "object" && value !== null) {
    for (const [key, inner] of Object.entries(value)) noteSecrets(secrets, inner, key);
  } else if (typeof value === "string" && field.endsWith("Env")) secrets.add(process.env[value]?.trim());
  else if (typeof value === "string") {
    const references = [...value.matchAll(reference)];
    for (const [, name = ""] of references)
      if (secretName.test(`${name} ${field}`)) secrets.add(process.env[name]?.trim());
    if (references.length === 0 && secretName.test(field)) secrets.add(value.replace(/^(Bearer|Basic) /i, ""));
    if (value.includes("://")) secrets.add(URL.parse(value)?.password);
  }
}

/** Commands inherit the variables in `environment`, and so can print them. */
function noteInherited(secrets: Secrets, name: string): void {
  const value = process.env[name]?.trim() ?? "";
  const isNamedSo = credentialName.test(name) && !aboutCredential.test(name) && !filePath.test(value);
  if (isNamedSo || credentialShape.test(value)) secrets.add(value);
  const url = value.includes("://") ? URL.parse(value) : null;
  secrets.add(url?.password);
  if (url && credentialShape.test(url.username)) secrets.add(url.username);
}

export function secretsOf({ config }: Settings): Secrets {
  const secrets = createSecrets();
  for (const name of Object.values(vendorKeys)) secrets.add(process.env[name]?.trim());
  for (const name of ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "MODAL_TOKEN_SECRET"])
    secrets.add(process.env[name]?.trim());
  for (const password of proxyPasswords()) secrets.add(password);
  for (const name of config.environment ?? []) noteInherited(secrets, name);
  const { providers, connections, webhooks, web, runtimes, store, compute, sandbox, artifacts } = config;
  noteSecrets(secrets, [providers, connections, webhooks, web, runtimes, store, compute, sandbox, artifacts]);
  return secrets;
}
