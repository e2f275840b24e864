// The operator's own proxy, which the environment names.
import {
  resolveParentProxy,
  shouldBypassParentProxy,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { proxyFor } from "@reins/http-kit";

export interface Upstream {
  settings: NonNullable<ReturnType<typeof resolveParentProxy>>;
  /** For messages. It holds no credential. */
  description: string;
  directVariable: string;
  carries(hostname: string): boolean;
}

/** Throws if a variable names a proxy that cannot be used. The library would connect directly instead. */
export function upstreamProxy(env: NodeJS.ProcessEnv): Upstream | undefined {
  const forEveryHost = { ...env, NO_PROXY: "", no_proxy: "" };
  const http = proxyFor(new URL("http://any.invalid"), forEveryHost);
  const https = proxyFor(new URL("https://any.invalid"), forEveryHost);
  const directVariable = env.no_proxy?.trim() ? "no_proxy" : "NO_PROXY";
  const noProxy = env[directVariable]?.replace(/\s+/g, ",") ?? "";

  const settings = resolveParentProxy({ http: http?.url.href ?? "", https: https?.url.href ?? "", noProxy });
  const description = (https ?? http)?.description;
  if (!settings || !description) return undefined;
  return { settings, description, directVariable, carries: (name) => !shouldBypassParentProxy(settings, name) };
}
