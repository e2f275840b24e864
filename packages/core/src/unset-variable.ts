import { ReinsError } from "./error.ts";

/** One word of a name, such as `OPENAI`, `S3`, `K8S` or `apiKey`. The random part of a key is not of this shape. */
const word = /^(?:[A-Z]{0,16}\d{0,4}[A-Z]{0,3}|[a-z]{0,16}\d{0,4}|[A-Z]?[a-z]{2,12}(?:[A-Z][a-z]{2,12}){0,4})$/;

/** The error for an environment variable that is not set. Keys get pasted where a name belongs, and are not repeated. */
export function unsetVariable(name: string, usedBy: string): ReinsError {
  if (name.split("_").every((part) => word.test(part))) {
    return new ReinsError("INVALID_INPUT", `${usedBy} needs the environment variable ${name}, which is not set.`, {
      hint: `Set it, as in \`export ${name}=…\`.`,
    });
  }
  const message = `${usedBy} needs an environment variable that is not set. Its name is not shown, as it looks like a key.`;
  return new ReinsError("INVALID_INPUT", message, {
    hint: `Give the variable's name alone, as in \`apiKeyEnv: MY_KEY\`: not its value, and not \${MY_KEY}.`,
  });
}
