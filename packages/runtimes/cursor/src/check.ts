import { homedir } from "node:os";
import { join } from "node:path";
import type { Problem, RuntimeOptions, RuntimeStatus } from "@reins/core";
import { readJsonFile } from "@reins/harness-kit";
import { findSdk, type InstalledSdk } from "./sdk.ts";

export const testedVersion = "1.5.3";

export const agentOrigin = "https://api2.cursor.sh";

export const loginHint = `Run \`node -e "import('@cursor/sdk').then((sdk) => sdk.Cursor.auth.login())"\``;

const allowedVariables = ["CURSOR_API_KEY", "CURSOR_BACKEND_URL"];

export interface Inspection {
  sdk?: InstalledSdk;
  payer?: RuntimeStatus["payer"];
  problems: Problem[];
}

/** Finds the SDK and the account, and every problem that would stop a run. Makes no network request. */
export async function inspect(options: RuntimeOptions): Promise<Inspection> {
  const projectDir = options.projectDir ?? process.cwd();
  const install = `Run \`npm install --save-exact @cursor/sdk@${testedVersion}\` in ${projectDir}`;
  if (process.platform === "win32") return { problems: [error("Reins cannot run Cursor on Windows.", "Use WSL.")] };
  const sdk = await findSdk(projectDir);
  if (!sdk) return { problems: [error("Cursor's SDK is not installed.", `${install}.`)] };

  const payer = await payerOf(options);
  const problems = settingProblems(options);
  if (!payer) problems.push(error("Cursor is not logged in.", `${loginHint}, or set CURSOR_API_KEY.`));
  if (sdk.version !== testedVersion) {
    // Another version might find a way to the service that does not pass through the gateway.
    const message = `Cursor's SDK ${sdk.version} is untested: Reins was tested with ${testedVersion}.`;
    const accept = `set runtimes.cursor.options.untestedSdk to "${sdk.version}"`;
    problems.push(
      options.options?.untestedSdk === sdk.version
        ? { severity: "warning", message, hint: `${install} if it misbehaves.` }
        : error(message, `${install}. To accept the risk instead, ${accept}.`),
    );
  }
  return { sdk, payer, problems };
}

/** The address that `CURSOR_BACKEND_URL` names. Undefined means Cursor's own service. */
export function backendUrlOf({ env }: RuntimeOptions): string | undefined {
  return (env?.CURSOR_BACKEND_URL || process.env.CURSOR_BACKEND_URL)?.replace(/\/+$/, "") || undefined;
}

/** The key that the SDK's login stored in the user's home, if it is still good. */
export async function storedLogin(options: RuntimeOptions): Promise<string | undefined> {
  const stored = (await readJsonFile(join(homedir(), ".cursor/sdk/auth.json"))) ?? {};
  const expired = typeof stored.apiKeyExpiresAtMs === "number" && stored.apiKeyExpiresAtMs < Date.now();
  // As in the SDK, a login is sent only to the service that gave it.
  const isForThisService = stored.backendUrl === (backendUrlOf(options) ?? agentOrigin);
  return typeof stored.apiKey === "string" && !expired && isForThisService ? stored.apiKey : undefined;
}

/** Who pays. As for every harness, a configured key comes first, then a login, then a key in the host's environment. */
async function payerOf(options: RuntimeOptions): Promise<RuntimeStatus["payer"]> {
  if (options.env?.CURSOR_API_KEY) return "key";
  if (await storedLogin(options)) return "login";
  return process.env.CURSOR_API_KEY ? "key" : undefined;
}

function settingProblems(options: RuntimeOptions): Problem[] {
  const unusable = [
    ...(["command", "provider"] as const).filter((key) => options[key] !== undefined),
    ...Object.keys(options.env ?? {}).flatMap((name) => (allowedVariables.includes(name) ? [] : `env.${name}`)),
    ...Object.keys(options.options ?? {}).flatMap((name) => (name === "untestedSdk" ? [] : `options.${name}`)),
  ];
  const problems = unusable.map((key) =>
    error(
      `Cursor cannot honour ${key}: Reins starts its SDK, which speaks only to Cursor's own service.`,
      `Remove runtimes.cursor.${key}.`,
    ),
  );
  const backendUrl = backendUrlOf(options);
  if (backendUrl !== undefined && !/^https?:$/.test(URL.parse(backendUrl)?.protocol ?? "")) {
    problems.push(error("CURSOR_BACKEND_URL is not an HTTP or HTTPS address.", "Correct it, or remove it."));
  }
  return problems;
}

function error(message: string, hint: string): Problem {
  return { severity: "error", message, hint };
}
