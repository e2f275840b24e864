// The certificate authority with which the proxy opens TLS. Its key stays in this process's memory.
import { getCACertificates } from "node:tls";
import { createMitmCA, disposeMitmCASync, generateCa } from "@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js";

export interface Certificates {
  authority: ReturnType<typeof createMitmCA>;
  /** All that a command must trust, as PEM. Most programs take one such file in place of their own list. */
  trusted: string;
}

/** The library keeps each host's certificate, which lasts 99 days. */
const renewalMs = 30 * 86_400_000;
let current: { certificates: Certificates; madeAt: number } | undefined;

/** Making keys takes a tenth of a second or more, so the commands of a process share them. */
export function sharedCertificates(): Certificates {
  if (!current || Date.now() - current.madeAt > renewalMs) current = { certificates: create(), madeAt: Date.now() };
  return current.certificates;
}

function create(): Certificates {
  const { certPem, keyPem } = generateCa({ cn: "Reins proxy" });
  const authority = createMitmCA({ caCertPem: certPem, caKeyPem: keyPem });
  // This only removes a list of authorities that the library wrote to disk, and that lacks the system's.
  disposeMitmCASync(authority);
  const trusted = new Set([certPem, ...getCACertificates("default"), ...getCACertificates("system")]);
  return { authority, trusted: [...trusted].join("\n") };
}
