import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { pathRules } from "@reins/authority";
import { type Confinement, defaultPolicy, type Problem } from "@reins/core";

/** Variables that name a secret file, or a folder of them, away from its usual place. */
const movers = [
  "AWS_SHARED_CREDENTIALS_FILE",
  "AZURE_CONFIG_DIR",
  "CLOUDSDK_CONFIG",
  "DOCKER_CONFIG",
  "GH_CONFIG_DIR",
  "GNUPGHOME",
  "GOOGLE_APPLICATION_CREDENTIALS",
  "KUBECONFIG",
  "NETRC",
  "NPM_CONFIG_USERCONFIG",
  "PGPASSFILE",
];

/** The usual secret files that exist and that this confinement leaves open. Of the workspace, only its top is read. */
export function checkReadableSecrets(confinement: Confinement): Problem[] {
  const { workspace, home } = confinement;
  const rules = pathRules(confinement);
  const isOpen = (path: string): boolean =>
    [path, realpathSync(path)].every((each) => rules.protectedBy(each, statSync(path).isDirectory()) === undefined);
  const open = [...new Set(usualSecrets(confinement))].filter((path) => existsSync(path) && isOpen(path));
  if (open.length === 0) return [];

  function patternOf(path: string): string {
    const contents = statSync(path).isDirectory() ? "/**" : "";
    if (path.startsWith(home + sep) && !path.startsWith(workspace + sep)) return `~/${relative(home, path)}${contents}`;
    return (path.startsWith(workspace + sep) ? relative(workspace, path) : path) + contents;
  }
  const patterns = open.map(patternOf);
  const message = `The policy lets an agent read ${patterns.join(", ")}.`;
  const hint = `Add to safety.protected_paths: ${patterns.map((pattern) => JSON.stringify(pattern)).join(", ")}.`;
  return [{ severity: "warning", message, hint }];
}

function usualSecrets(confinement: Confinement): string[] {
  const { workspace, home } = confinement;
  const usual = defaultPolicy.safety.protected_paths;
  const byDefault = pathRules({ ...confinement, protectedPaths: usual, hiddenPaths: [] });
  const inHome = usual.filter((pattern) => pattern.startsWith("~/")).map((each) => each.slice(2).replace("/**", ""));
  const { XDG_CONFIG_HOME: configFolder } = process.env;
  const inConfig = inHome.filter((name) => name.startsWith(".config/")).map((name) => relative(".config", name));
  const npmrc = join(workspace, ".npmrc");
  return [
    ...readdirSync(workspace)
      .map((name) => join(workspace, name))
      .filter((path) => byDefault.protectedBy(path) !== undefined),
    // A project's .npmrc is usually tracked and holds only settings, so it is open by default.
    ...(holdsNpmToken(npmrc) ? [npmrc] : []),
    ...inHome.map((name) => join(home, name)),
    ...(configFolder ? inConfig.map((name) => resolve(configFolder, name)) : []),
    ...movers.flatMap((name) => process.env[name]?.split(":").filter(Boolean) ?? []).map((path) => resolve(path)),
  ].filter((path) => !path.startsWith("/dev/"));
}

function holdsNpmToken(file: string): boolean {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  return /_(authToken|auth|password) *= *"?[^\s$"]/.test(readFileSync(file, "utf8"));
}
