import { readFileSync } from "node:fs";
import { join } from "node:path";
import { modelServer } from "../cli/fixtures.ts";
import { project } from "../support/cli.ts";
import { fullAuto } from "../support/host.ts";

export const payer = { key: "payer", instruction: "Pay.", tools: ["pay"] };
const pay = { calls: [{ name: "pay", input: {} }] };
const actions = `import { appendFileSync } from "node:fs";
export default [{
  name: "pay",
  description: "Pays.",
  kind: "write",
  run: () => appendFileSync(new URL("paid.txt", import.meta.url), "paid\\n"),
}];`;

/** The first model pays and then meets a long limit. The second pays too, unless it is shown that this is done. */
export async function twoModels(reply, { fallback = undefined, ...config } = {}) {
  const limited = { status: 429, headers: { "retry-after": "7200" } };
  const first = await modelServer(({ results }) => (results.length === 0 ? pay : limited));
  const second = await modelServer((request) => (request.results.length === 0 ? pay : reply(request)));
  const provider = ({ url }) => ({ type: "openai-compatible", baseUrl: url });
  const cwd = project({
    "actions.mjs": actions,
    "payer.json": payer,
    "reins.config.yaml": {
      policy: fullAuto,
      actions: "./actions.mjs",
      snapshots: false,
      providers: { first: provider(first), second: provider(second) },
      models: { default: { id: "first/model", fallback }, spare: "second/model" },
      ...config,
    },
  });
  return { cwd, first, second, paid: () => readFileSync(join(cwd, "paid.txt"), "utf8") };
}
