import { homedir } from "node:os";
import { join } from "node:path";
import type { Problem, RuntimeOptions, RuntimeStatus } from "@reins/core";
import { readJsonFile } from "@reins/harness-kit";
import type { SdkSource } from "./sdk.ts";

const testedVersion = "1.5.3";
const install = `npm install @cursor/sdk@${testedVersion}`;

/** The SDK's login is itself a key, which it stores in a file. */
export async function accountOf({
  env,
}: RuntimeOptions): Promise<{ payer: "login" | "key"; apiKey: string } | undefined> {
  if (env?.CURSOR_API_KEY) return { payer: "key", apiKey: env.CURSOR_API_KEY };
  const { apiKey, apiKeyExpiresAtMs } = (await readJsonFile(join(homedir(), ".cursor/sdk/auth.json"))) ?? {};
  const expired = typeof apiKeyExpiresAtMs === "number" && apiKeyExpiresAtMs < Date.now();
  if (typeof apiKey === "string" && !expired) return { payer: "login", apiKey };
  return process.env.CURSOR_API_KEY ? { payer: "key", apiKey: process.env.CURSOR_API_KEY } : undefined;
}

export async function check(options: RuntimeOptions, sdk: SdkSource): Promise<RuntimeStatus> {
  const [version, account] = await Promise.all([sdk.version(), accountOf(options)]);
  if (version === undefined) {
    return {
      problems: [{ severity: "error", message: "Cursor's SDK is not installed.", hint: `Run \`${install}\`.` }],
    };
  }
  const unusable = [
    ...(["command", "provider"] as const).filter((key) => options[key] !== undefined),
    ...Object.keys(options.env ?? {}).flatMap((name) => (name === "CURSOR_API_KEY" ? [] : `env.${name}`)),
    ...Object.keys(options.options ?? {}).map((name) => `options.${name}`),
  ];
  const problems = unusable.map(
    (key): Problem => ({
      severity: "error",
      message: `Cursor cannot honour ${key}: its SDK runs in this process, against Cursor's own service.`,
      hint: `Remove runtimes.cursor.${key}.`,
    }),
  );
  if (!account) {
    const login = `node -e "import('@cursor/sdk').then((sdk) => sdk.Cursor.auth.login())"`;
    problems.push({
      severity: "error",
      message: "Cursor is not logged in.",
      hint: `Run \`${login}\`, or set CURSOR_API_KEY.`,
    });
  }
  if (version !== testedVersion) {
    const message = `Cursor's SDK ${version} is untested: Reins was built against ${testedVersion}.`;
    problems.push({ severity: "warning", message, hint: `If it misbehaves, run \`${install}\`.` });
  }
  return { version, payer: account?.payer, problems };
}
