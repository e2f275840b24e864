import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { project, reins, start } from "../support/cli.ts";
import { manifest, policyWith } from "../support/host.ts";

export const guarded = policyWith({ approval: "guarded-auto" });

export const script = (code, rest = {}) =>
  manifest([{ id: "main", type: "script", tools: ["orders.*", "admin.*"], code, ...rest }]);

/** For a program: makes a call, requests it if need be, and gives a refusal's code in place of a result. */
export const attempt = `const attempt = (call, why = "Please.") => call
  .catch((error) => error.code === "DENY_REQUESTABLE" ? error.request(why) : Promise.reject(error))
  .catch((error) => error.code);`;

// Each Action appends a line to a file, so that what ran can be counted across processes. With DIE_AT set to such a
// line, the process is killed just after writing it.
const actions = `
import { appendFileSync } from "node:fs";
const input = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const action = (name, rest, result) => ({
  name, realm: "billing", input, ...rest,
  run({ id }, { idempotencyKey }) {
    const line = name.split(".")[1] + " " + id;
    appendFileSync(new URL("ran.log", import.meta.url), line + " " + idempotencyKey + "\\n");
    if (process.env.DIE_AT === line) process.kill(process.pid, "SIGKILL");
    return result(id);
  },
});
export default [
  action("orders.get", { kind: "read" }, (id) => ({ id, lost: id % 70 === 7 })),
  action("orders.refund", { kind: "write", irreversible: true, dryRun: ({ id }) => ({ wouldRefund: id }) }, (id) => ({ refunded: id })),
  action("orders.tag", { kind: "write", recovery: "idempotent", dryRun: ({ id }) => ({ wouldTag: id }) }, (id) => ({ tagged: id })),
  action("orders.email", { kind: "write" }, (id) => ({ emailed: id })),
  action("admin.wipe", { kind: "write", realm: "admin" }, () => "wiped"),
];
`;

/** A project with a few Actions over orders, under guarded-auto, for the realm "billing". */
export function shop(files = {}, { envelope = {}, ...config } = {}) {
  const cwd = project({
    "reins.config.yaml": {
      actions: "./actions.mjs",
      policy: "policy.yaml",
      envelope: { realms: ["billing"], ...envelope },
      ...config,
    },
    "policy.yaml": guarded,
    "actions.mjs": actions,
    ...files,
  });
  const log = join(cwd, "ran.log");
  const run = (...args) => reins(args, { cwd });
  const lines = (verb) =>
    (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [])
      .map((line) => line.split(" "))
      .filter(([name]) => name === verb);
  return {
    cwd,
    run,
    json: async (...args) => JSON.parse((await run(...args, "--json")).stdout),
    killedAt: (line, ...args) => start(args, { cwd, env: { DIE_AT: line }, input: "" }).result,
    /** The ids for which this Action ran, in order. */
    ran: (verb) => lines(verb).map(([, id]) => Number(id)),
    keys: (verb) => lines(verb).map(([, , key]) => key),
  };
}
