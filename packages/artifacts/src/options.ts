import { ReinsError, unsetVariable } from "@reins/core";
import { z } from "zod";

const variable = z.string().regex(/^[A-Za-z_]\w*$/, "Give the name of an environment variable.");

function isPlainUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search || url.hash);
}

export const optionsSchema = z.strictObject({
  bucket: z.string().regex(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/, "Give the bucket's name alone, such as my-runs."),
  prefix: z
    .string()
    .regex(/^(\w[\w.-]*(\/|$))*$/, "Use letters, digits, `.`, `_` and `-`, with `/` between folders.")
    .default("reins")
    .transform((prefix) => prefix.replace(/[^/]$/, "$&/")),
  region: z
    .string()
    .regex(/^[a-z0-9-]+$/, "Give a region's name, such as eu-west-1.")
    .default("us-east-1"),
  endpoint: z.string().refine(isPlainUrl, "Give an http or https URL, without credentials or a query.").optional(),
  pathStyle: z.boolean().optional(),
  accessKeyIdEnv: variable.default("AWS_ACCESS_KEY_ID"),
  secretAccessKeyEnv: variable.default("AWS_SECRET_ACCESS_KEY"),
  sessionTokenEnv: variable.optional(),
  retries: z.int().min(0).max(10).default(4),
  timeoutMs: z.int().positive().max(3_600_000).default(60_000),
});
export type S3Options = z.input<typeof optionsSchema>;
export type S3Settings = z.output<typeof optionsSchema>;

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** Read for each request, so that a long-lived host can be given new ones. */
export function credentialsOf({ accessKeyIdEnv, secretAccessKeyEnv, sessionTokenEnv }: S3Settings): Credentials {
  const read = (name: string): string => {
    const value = process.env[name]?.trim() ?? "";
    if (/^[!-~]+$/.test(value)) return value;
    if (!value) throw unsetVariable(name, "S3 storage");
    const message = `S3 storage needs the environment variable ${name}, which holds characters that no key has.`;
    throw new ReinsError("INVALID_INPUT", message, { hint: `Set it, as in \`export ${name}=…\`.` });
  };

  // A session token belongs to its own pair of keys, so the default token is used only with the default keys.
  const hasDefaultToken = accessKeyIdEnv === "AWS_ACCESS_KEY_ID" && process.env.AWS_SESSION_TOKEN?.trim();
  const tokenEnv = sessionTokenEnv ?? (hasDefaultToken && "AWS_SESSION_TOKEN");
  return {
    accessKeyId: read(accessKeyIdEnv),
    secretAccessKey: read(secretAccessKeyEnv),
    sessionToken: tokenEnv ? read(tokenEnv) : undefined,
  };
}

/** Ends in a slash. */
export function bucketUrl({ bucket, region, endpoint, pathStyle }: S3Settings): URL {
  const url = new URL(endpoint ?? `https://s3.${region}.amazonaws.com`);
  url.pathname = url.pathname.replace(/\/?$/, "/");
  // A name with a dot does not match the wildcard in Amazon's certificate.
  if (pathStyle ?? (endpoint !== undefined || bucket.includes("."))) return new URL(`${bucket}/`, url);
  url.hostname = `${bucket}.${url.hostname}`;
  return url;
}
