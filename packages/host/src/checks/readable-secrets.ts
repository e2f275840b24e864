import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { pathRules } from "@reins/authority";
import { type Confinement, defaultPolicy, type Problem } from "@reins/core";

/** Variables that name a secret file, or a folder of them, away from its usual place. */
const pathVariables = [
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

/**
 * Warns of well-known secret files that exist and that an agent could read. The workspace's subfolders are not
 * searched.
 */
export function checkReadableSecrets(confinement: Confinement): Problem[] {
  const { workspace, home } = confinement;
  const rules = pathRules(confinement);
  const isReadable = (path: string): boolean =>
    [path, realpathSync(path)].every((each) => rules.protectedBy(each, statSync(path).isDirectory()) === undefined);
  const readable = [...new Set(usualSecrets(confinement))].filter((path) => existsSync(path) && isReadable(path));
  if (readable.length === 0) return [];

  function patternOf(path: string): string {
    const contents = statSync(path).isDirectory() ? "/**" : "";
    if (path.startsWith(workspace + sep)) return relative(workspace, path) + contents;
    if (path.startsWith(home + sep)) return `~/${relative(home, path)}${contents}`;
    return path + contents;
  }

  const patterns = readable.map(patternOf);
  const message = `The policy lets an agent read ${patterns.join(", ")}.`;
  const hint = `Add to safety.protected_paths: ${patterns.map((pattern) => JSON.stringify(pattern)).join(", ")}.`;
  return [{ severity: "warning", message, hint }];
}

/** Where secrets usually are: all that the default policy protects, and the places that variables move those to. */
function usualSecrets(confinement: Confinement): string[] {
  const { workspace, home } = confinement;
  const defaultPatterns = defaultPolicy.safety.protected_paths;
  const defaultRules = pathRules({ ...confinement, protectedPaths: defaultPatterns, hiddenPaths: [] });

  const paths = readdirSync(workspace)
    .map((name) => join(workspace, name))
    .filter((path) => defaultRules.protectedBy(path) !== undefined);

  // A project's .npmrc is usually tracked and holds only settings, so the default policy leaves it readable.
  const npmrc = join(workspace, ".npmrc");
  if (holdsNpmToken(npmrc)) paths.push(npmrc);

  const inHome = defaultPatterns
    .filter((pattern) => pattern.startsWith("~/"))
    .map((pattern) => pattern.slice(2).replace("/**", ""));
  paths.push(...inHome.map((name) => join(home, name)));

  const configFolder = process.env.XDG_CONFIG_HOME;
  if (configFolder) {
    const inConfig = inHome.filter((name) => name.startsWith(".config/"));
    paths.push(...inConfig.map((name) => resolve(configFolder, relative(".config", name))));
  }

  const fromVariables = pathVariables.flatMap((name) => process.env[name]?.split(":") ?? []).filter(Boolean);
  paths.push(...fromVariables.map((path) => resolve(path)));

  // A variable is often set to /dev/null to switch its file off.
  return paths.filter((path) => !path.startsWith("/dev/"));
}

function holdsNpmToken(file: string): boolean {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  return /_(authToken|auth|password) *= *"?[^\s$"]/.test(readFileSync(file, "utf8"));
}
