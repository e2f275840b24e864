// One process of an application: starts its runs when told to, and prints how they ended.
import { once } from "node:events";
import { createHost } from "@reins/host";

const { config, agent, count } = JSON.parse(process.argv[2]);
const host = await createHost(config);
console.log("ready");
await once(process.stdin, "data");

const acme = host.forTenant("acme");
const results = await Promise.all(Array.from({ length: count }, async () => (await acme.run(agent)).result()));
console.log(JSON.stringify(results));
await host.close();
process.stdin.destroy();
