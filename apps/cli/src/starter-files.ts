// The files that `reins init` writes.
import { defaultPolicy } from "@reins/core";

const protectedPaths = defaultPolicy.safety.protected_paths.map((pattern) => `    - ${JSON.stringify(pattern)}`);

export const starterAgent = `# The agent: what to do. It holds no keys and grants itself nothing.
schemaVersion: "1.0"
name: research-brief
variables:
  topic: { type: string, value: tides, description: What the brief is about. }
steps:
  - id: research
    type: prompt
    prompt: Research {{ topic }} and return concise notes.
    # tools: [glob, grep, read]   # a step sees only the tools that it lists
    outputVariable: notes
  - id: draft
    type: prompt
    prompt: "Draft a short brief from these notes: {{ notes }}"
`;

export const starterPolicy = `# What any agent may do here, on any runtime. Try it: reins policy check shell '{"command": "git push"}'
version: 1
model:
  class: balanced               # fast, balanced or powerful
  reasoning: medium             # low, medium, high or max
runtime:
  filesystem: workspace-write   # or read-only
  approval: guarded-auto        # or manual, full-auto
  network_access: false
  tools: [shell, read, edit, write, glob, grep, web_fetch, web_search]
safety:
  # "!" opens a path again. Git cannot diff or stage a tracked file that is closed.
  protected_paths:
${protectedPaths.join("\n")}
  dangerous_shell_commands:
    ask: ["rm *", "git push*", "git reset --hard*", "git clean*"]
targets: {}
`;

export const starterConfig = `# The host: models, storage and limits. Every key is optional. "reins doctor" shows what is usable.
policy: policy.yaml
store: sqlite:.reins/reins.db
limits:
  maxTotalTokens: 2000000

# The model comes from ANTHROPIC_API_KEY, OPENAI_API_KEY or GOOGLE_GENERATIVE_AI_API_KEY. To choose another:
# providers:
#   local: { type: openai-compatible, baseUrl: "http://127.0.0.1:8080/v1" }
# models:
#   default: local/qwen
`;
