import type { JsonObject, Problem } from "@reins/core";
import type { Definition, Secrets } from "@reins/engine";

type Path = (string | number)[];

const hint =
  "Let a command read the secret from a variable listed in the host's `environment`, or a connection from its settings. " +
  "If the text is no secret, change the host's key: a server that ignores it takes `not-needed`.";

/** A definition is recorded, and so redacted. The run would go on with the mark in place of the text. */
export function secretsInDefinition(
  secrets: Secrets,
  { variables, manifest, experts }: Definition,
  locate: (problem: Problem) => Problem,
): Problem[] {
  const refuse = (subject: string): Problem => ({
    severity: "error",
    message: `${subject} holds one of the host's secrets, which a run cannot record.`,
    hint,
  });
  const holding = (values: object): string[] =>
    Object.entries(values).flatMap(([name, value]) => (secrets.foundIn(value) ? [secrets.redact(name)] : []));
  const problems = [
    ...holding(variables).map((name) => refuse(`The value given for "${name}"`)),
    ...holding(experts).map((name) => refuse(`The Expert "${name}"`)),
  ];
  if (secrets.foundIn(manifest)) problems.push(locate({ ...refuse("The manifest"), path: pathTo(secrets, manifest) }));
  return problems;
}

function pathTo(secrets: Secrets, value: unknown): Path {
  if (typeof value !== "object" || value === null) return [];
  const found = Object.entries(value).find(([, inner]) => secrets.foundIn(inner));
  if (!found) return [];
  const [key, inner] = found;
  return [Array.isArray(value) ? Number(key) : secrets.redact(key), ...pathTo(secrets, inner)];
}

/** `--var version=1.10` for a number. */
export function respelledVariables(typed: Record<string, string>, variables: JsonObject): Problem[] {
  return Object.entries(typed).flatMap(([name, text]): Problem[] => {
    const value = variables[name];
    if (typeof value !== "number" || String(value) === text.trim()) return [];
    const message = `The variable "${name}" is a number, so ${text.trim()} is read as ${value}.`;
    return [{ severity: "warning", message, hint: "To keep it as it is typed, declare it with `type: string`." }];
  });
}
