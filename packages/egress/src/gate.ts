// Judges each connection. A name is looked up once, and only the addresses that passed are connected to.
import type { LookupAddress } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { type Destination, decideHost } from "@reins/authority";
import type { HostDecision } from "@reins/core";
import { type Secret, secretsFor } from "./secrets.ts";
import type { Upstream } from "./upstream.ts";

interface GateSetup {
  allow: string[];
  secrets: Secret[];
  upstream?: Upstream;
  trustProxy?: boolean;
  resolve(hostname: string): Promise<LookupAddress[]>;
}

interface Gate {
  decide(destination: Destination): Promise<HostDecision>;
  /** Gives a socket the addresses that `decide` last passed. It asks no resolver. */
  lookupFor(port: number): LookupFunction;
}

/** Under a wildcard, a command can name any number of hosts. This is well above the connections that it may hold. */
const maxRemembered = 4096;

export function createGate({ allow, secrets, upstream, trustProxy, resolve }: GateSetup): Gate {
  const passed = new Map<string, LookupAddress[]>();
  const keyOf = ({ hostname, port }: Destination): string => `${hostname} ${port}`;

  function remember(destination: Destination, addresses: LookupAddress[]): void {
    passed.delete(keyOf(destination));
    passed.set(keyOf(destination), addresses);
    const [oldest = ""] = passed.keys();
    if (passed.size > maxRemembered) passed.delete(oldest);
  }

  /** Why the operator's own proxy cannot carry this connection, if it cannot. */
  function obstacle(destination: Destination, { description, directVariable }: Upstream): string | undefined {
    if (secretsFor(secrets, destination).length > 0) {
      return `A secret cannot be sent through ${description}. The operator can list the host in ${directVariable}.`;
    }
    if (trustProxy || isIP(destination.hostname)) return undefined;
    return (
      `Reins cannot check which address ${description} would connect to. If that proxy refuses private addresses, ` +
      `the operator can set web.trustProxy. Otherwise they can list the host in ${directVariable}.`
    );
  }

  return {
    async decide(destination) {
      const byName = decideHost(allow, destination);
      if (byName.decision === "deny") return byName;
      if (upstream?.carries(destination.hostname)) {
        const why = obstacle(destination, upstream);
        if (!why) return byName;
        return { ...byName, decision: "deny", rule: "network.proxy", reason: `${byName.host} was refused. ${why}` };
      }
      if (isIP(destination.hostname)) return byName;

      // A name with no address is allowed, and then fails to connect.
      const found = await resolve(destination.hostname).catch(() => []);
      const decisions = found.map(({ address }) => decideHost(allow, destination, address));
      const addresses = found.filter((_, index) => decisions[index]?.decision === "allow");
      remember(destination, addresses);
      return addresses.length > 0 ? byName : (decisions[0] ?? byName);
    },

    lookupFor: (port) => (hostname, options, done) => {
      const addresses = passed.get(keyOf({ hostname, port })) ?? [];
      const [first] = addresses;
      // A socket expects its answer in a later turn.
      setImmediate(() => {
        if (!first) done(new Error(`${hostname} has no address that may be reached`), []);
        else if (options.all) done(null, addresses);
        else done(null, first.address, first.family);
      });
    },
  };
}
