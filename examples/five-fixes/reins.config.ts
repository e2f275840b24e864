import { startModelServer } from "@reins/testkit";
import { script } from "./scripted-model.ts";

// The model is scripted, so that the example needs no key. The harnesses, the sandbox, git and the tests are real.
const model = await startModelServer(script);

export default {
  workspace: "work",
  providers: { scripted: { type: "openai-compatible", baseUrl: model.url } },
  runtimes: {
    "claude-code": { provider: "scripted", model: "scripted-model" },
    codex: { provider: "scripted", model: "scripted-model" },
  },
  // Nothing in a worktree reaches your files before `apply`, so calls there need no approval.
  rules: [{ tool: "*", when: "worktree", decision: "allow" }],
};
