// Finds the mistakes in `network` and `secrets` that their schema cannot. An error here keeps the host from opening.
import { isIPv4 } from "node:net";
import { matchesHost, parseHostPattern } from "@reins/authority";
import type { HostConfig, Problem } from "@reins/core";
import { createSecrets } from "@reins/engine";
import type { Settings } from "../setup/settings.ts";

type Path = NonNullable<Problem["path"]>;

export function checkNetworkSettings({ config, policy, locate }: Settings): Problem[] {
  const problems = (config.network?.allow ?? []).flatMap((text, index) =>
    checkPattern(text, ["network", "allow", index]),
  );
  if (config.network && !policy.runtime.network_access) {
    problems.push({
      severity: "warning",
      path: ["network"],
      message: "The policy has network_access: false, so commands cannot reach these hosts either.",
      hint: "Set runtime.network_access to true in the policy. network.allow then narrows it.",
    });
  }
  for (const [name, { hosts }] of Object.entries(config.secrets ?? {})) {
    problems.push(...checkSecret(config, name));
    problems.push(...hosts.flatMap((text, index) => checkSecretHost(config, text, ["secrets", name, "hosts", index])));
  }
  return problems.map(locate);
}

function checkPattern(text: string, path: Path): Problem[] {
  const mistake = mistakeIn(text);
  return mistake ? [{ severity: "error", path, ...mistake }] : [];
}

/** Finds an entry that is no host, or that would be read as another host than its writer meant. */
function mistakeIn(text: string): Pick<Problem, "message" | "hint"> | undefined {
  const hostname = parseHostPattern(text)?.hostname;
  if (hostname === undefined) {
    const hint =
      'Write it like example.com, "*.example.com", "example.com:8443" or "[::1]:8080", with no scheme or path.';
    return { message: "This is not a host.", hint };
  }
  if (/\p{Quotation_Mark}/u.test(text)) {
    return { message: "This host has a typographic quotation mark in it.", hint: "Type straight quotes instead." };
  }
  if ((isIPv4(hostname) && isMisreadIPv4(text)) || /^::1:\d+$/.test(text)) {
    const hint = 'Write it like 10.0.0.5, with no leading zeros, or with a port like "10.0.0.5:8080" or "[::1]:8080".';
    return { message: `This would be read as the address ${hostname}.`, hint };
  }
  return undefined;
}

/** An address is read as in a URL. Spellings that can mean nothing else, such as 127.1 and 10.0.0.001, pass. */
function isMisreadIPv4(text: string): boolean {
  const parts = text.replace(/\.?(:\d+)?$/, "").split(".");
  // 010 is the octal for 8.
  const isOctal = parts.some((part) => /^0+[1-7]\d$/.test(part));
  // 192.168.1 looks like a block of addresses, and is 192.168.0.1.
  const isPrefix = parts.length > 1 && parts.length < 4 && parts[0] !== "127";
  const isPort = /^[1-9]\d{0,4}$/.test(text);
  return isOctal || isPrefix || isPort;
}

function checkSecret({ network, environment }: HostConfig, name: string): Problem[] {
  const path = ["secrets", name];
  const error = (message: string, hint: string): Problem[] => [{ severity: "error", path, message, hint }];
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    // It may be a pasted key, so it stays out of the path.
    const hint = "Give the name alone, as in `GITHUB_TOKEN: { hosts: [github.com] }`.";
    return [{ severity: "error", path: ["secrets"], message: "A key here is not the name of a variable.", hint }];
  }
  if (!network) {
    return error("A secret needs network.allow.", 'List its hosts there. `allow: ["*"]` allows every public host.');
  }
  if (environment?.includes(name)) {
    return error("`environment` would give commands this secret's value.", "Take it out of `environment`.");
  }

  const value = process.env[name]?.trim();
  const redacted = createSecrets();
  redacted.add(value);
  if (!value || redacted.foundIn(value)) return [];
  const message = "Its value is too short or too common to be redacted, should a server send it back.";
  return [{ severity: "warning", path, message, hint: "Use a token of 8 or more random characters." }];
}

function checkSecretHost({ network }: HostConfig, text: string, path: Path): Problem[] {
  const mistakes = checkPattern(text, path);
  if (mistakes.length > 0) return mistakes;
  if (parseHostPattern(text)?.hostname === "*") {
    return [{ severity: "error", path, message: "Any host could be sent this secret.", hint: "Name its hosts." }];
  }
  if (!network || network.allow.some((allowed) => overlap(allowed, text))) return [];
  const message = "network.allow does not cover this host, so no command can reach it.";
  return [{ severity: "warning", path, message, hint: `Add "${text}" to network.allow.` }];
}

/** Whether some destination matches both patterns. If one does, so does the least that either of them matches. */
function overlap(first: string, second: string): boolean {
  const patterns = [first, second].flatMap((text) => parseHostPattern(text) ?? []);
  const port = patterns.find((pattern) => pattern.port !== undefined)?.port ?? 443;
  return patterns.some(({ hostname }) => {
    const destination = { hostname: hostname.replace("*", "any"), port };
    return matchesHost(first, destination) && matchesHost(second, destination);
  });
}
