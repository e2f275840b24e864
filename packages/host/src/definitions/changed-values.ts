import type { JsonObject, Problem } from "@reins/core";
import type { Definition, Secrets } from "@reins/engine";

type Path = (string | number)[];

const hint =
  "Let a command read the secret from a variable listed in the host's `environment`, or a connection from its settings. " +
  "If a variable holds no secret, list its name under `notSecret` in the host's configuration.";

/** Errors for secrets in a definition. It is redacted when recorded, so the run would use the mark, not the text. */
export function secretsInDefinition(
  secrets: Secrets,
  { variables, manifest, experts }: Definition,
  locate: (problem: Problem) => Problem,
): Problem[] {
  function refuse(subject: string, value: unknown): Problem {
    const source = secrets.sourceOf(value);
    const message = `${subject} holds one of the host's secrets${source ? `, from ${source}` : ""}, which a run cannot record.`;
    return { severity: "error", message: secrets.redact(message), hint };
  }
  const entriesWithSecrets = (values: object): [string, unknown][] =>
    Object.entries(values).filter(([, value]) => secrets.foundIn(value));
  const problems = [
    ...entriesWithSecrets(variables).map(([name, value]) => refuse(`The value given for "${name}"`, value)),
    ...entriesWithSecrets(experts).map(([name, value]) => refuse(`The Expert "${name}"`, value)),
  ];
  if (secrets.foundIn(manifest)) {
    const { path, value } = firstSecretIn(secrets, manifest);
    problems.push(locate({ ...refuse("The manifest", value), path }));
  }
  return problems;
}

function firstSecretIn(secrets: Secrets, value: unknown, path: Path = []): { path: Path; value: unknown } {
  if (typeof value !== "object" || value === null) return { path, value };
  const found = Object.entries(value).find(([, inner]) => secrets.foundIn(inner));
  if (!found) return { path, value };
  const [key, inner] = found;
  return firstSecretIn(secrets, inner, [...path, Array.isArray(value) ? Number(key) : secrets.redact(key)]);
}

/** Warnings for numbers that do not read back as they were typed: `--var version=1.10` becomes 1.1. */
export function respelledVariables(typed: Record<string, string>, variables: JsonObject): Problem[] {
  return Object.entries(typed).flatMap(([name, text]): Problem[] => {
    const value = variables[name];
    if (typeof value !== "number" || String(value) === text.trim()) return [];
    const message = `The variable "${name}" is a number, so ${text.trim()} is read as ${value}.`;
    return [{ severity: "warning", message, hint: "To keep it as it is typed, declare it with `type: string`." }];
  });
}
