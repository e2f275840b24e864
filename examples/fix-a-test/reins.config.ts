import { scriptedModel } from "@reins/testkit";

const call = (name: string, input: object) => ({ calls: [{ name, input }] });

// The model is scripted, so that the example needs no key. The tools, the sandbox and git are real.
const script = [
  call("shell", { command: "node check.mjs" }),
  call("grep", { pattern: "function total" }),
  call("read", { path: "total.mjs" }),
  call("edit", { path: "total.mjs", old: "price + quantity", new: "price * quantity" }),
  call("shell", { command: 'node check.mjs && git commit -qam "Multiply price by quantity"' }),
  call("shell", { command: "git push origin main" }),
  "The total added price and quantity instead of multiplying them. Mended, checked and pushed.",
];

export default { models: { default: scriptedModel(script) }, policy: "policy.yaml", workspace: "work" };
