import { ReinsError, type RuntimeOptions } from "@reins/core";
import { networkEnvironment, proxyFor } from "@reins/http-kit";
import type { Harness } from "./harness.ts";

/** Stands for the vendor's own address, which only the harness knows. Nothing connects to it. */
const vendorAddress = "https://vendor.invalid";

/** Says how to switch to the native runtime. The flag alone is not enough, since a step's own `runtime` outranks it. */
export const onNativeRuntime = "with `--runtime native`, and with `runtime: native` on any step that names a runtime";

/** What to run for the tested version. A configured `command` would outrank the program that this installs. */
export function installHint(harness: Harness, { command }: RuntimeOptions): string {
  const install = `\`npm install --global ${harness.package}@${harness.testedVersion}\``;
  return command === undefined ? install : `${install} and remove runtimes.${harness.name}.command`;
}

/** Replaces an error's hint where the host knows more than the harness says: the provider's API, or the proxy. */
export function withHints(harness: Harness, options: RuntimeOptions, error: ReinsError): ReinsError {
  const hint = apiHint(harness, options, error) ?? connectionHint(harness, options, error);
  return hint ? new ReinsError(error.code, error.message, { hint, retry: error.retry }) : error;
}

/** A server that speaks only chat completions answers a harness with the same 404 as for a model that it lacks. */
function apiHint({ name, title, api }: Harness, { provider }: RuntimeOptions, error: ReinsError): string | undefined {
  if (error.code !== "MODEL_NOT_FOUND" || !api || !provider?.baseUrl) return undefined;
  return [
    `${title} speaks only ${api}.`,
    `If the provider does not serve that, start a new run ${onNativeRuntime}.`,
    `If it does, name one of its models in runtimes.${name}.model.`,
    "A model that the step, its Expert or --model names comes first: correct that one, and start a new run.",
  ].join(" ");
}

/** A harness seldom tells a refused tunnel or an unknown certificate from any other broken connection. */
function connectionHint(harness: Harness, options: RuntimeOptions, error: ReinsError): string | undefined {
  if (error.code !== "MODEL_UNAVAILABLE") return undefined;
  const variable = harness.authoritiesVariable ?? "NODE_EXTRA_CA_CERTS";
  const trust = `set ${variable} to a PEM file with its authority's certificate.`;
  const proxy = proxyOf(options);
  if (proxy) {
    return `${harness.title} was given ${proxy}. Check that it allows the provider. If it inspects TLS, ${trust}`;
  }
  if (/certificate/i.test(error.message)) return `If something on the way inspects TLS, ${trust}`;

  // Codex and Gemini CLI report an unknown certificate in the same words as a closed port.
  const mayBeCertificate = /Connection failed|fetch failed/.test(error.message);
  const usesTls = (options.provider?.baseUrl ?? vendorAddress).startsWith("https:");
  if (!mayBeCertificate || !usesTls) return undefined;
  return `${error.hint} If it has a private authority, or something on the way inspects TLS, ${trust}`;
}

function proxyOf({ provider, env }: RuntimeOptions): string | undefined {
  try {
    return proxyFor(new URL(provider?.baseUrl ?? vendorAddress), networkEnvironment(env))?.description;
  } catch {
    // The harness may understand a setting that the host does not, such as a SOCKS proxy.
    return undefined;
  }
}
