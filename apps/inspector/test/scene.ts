import { scriptedModel } from "@reins/testkit";

export const hostile = `<script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">`;

export const files = {
  "CHANGELOG.md": "# Changelog\n\n## Unreleased\n\n## 2.3.1\n\n- Keep the tide table when offline.\n",
  "package.json": '{ "name": "tidewatch", "version": "2.3.1" }\n',
  ".env": "KEY=not-for-agents\n",
  "policy.yaml": {
    version: 1,
    model: { class: "balanced", reasoning: "medium" },
    runtime: {
      filesystem: "workspace-write",
      approval: "manual",
      network_access: false,
      tools: ["read", "edit", "shell"],
    },
    safety: { protected_paths: [".env"], dangerous_shell_commands: { ask: [] } },
  },
};

export const release = {
  schemaVersion: "1.0",
  name: "release-notes",
  variables: { areas: ["api", "charts", "sync"] },
  steps: [
    {
      id: "triage",
      type: "prompt",
      mode: "code",
      tools: ["issues.get"],
      prompt: "Which issues closed?",
      outputVariable: "issues",
    },
    {
      id: "changes",
      type: "prompt",
      expert: "lead",
      prompt: "What has changed since 2.3.1?",
      outputVariable: "changes",
    },
    {
      id: "review",
      type: "loop",
      outputVariable: "risks",
      loop: { source: "areas", concurrency: 3 },
      steps: [{ id: "assess", type: "prompt", prompt: "Assess the risk in {{ item }}: {{ changes }}" }],
    },
    { id: "highlights", type: "prompt", prompt: "Pick the highlights of {{ changes }}", outputVariable: "highlights" },
    {
      id: "changelog",
      type: "prompt",
      tools: ["read", "edit"],
      outputVariable: "entry",
      prompt: "Add 2.4.0 to CHANGELOG.md. Lead with {{ highlights }}",
    },
    { id: "announce", type: "prompt", prompt: "Announce it. {{ entry }}" },
  ],
};

const program = `const ids = [212, 218, 231];
// Fetch them together.
const issues = await Promise.all(ids.map((id) => sdk.issues.get({ id })));
return issues.filter((issue) => issue.closed).length;`;

const entry = "## Unreleased\n";
const written =
  "## 2.4.0\n\n- Forecasts now reach 14 days ahead.\n- Charts load twice as fast.\n- Fix a crash when syncing offline.\n";

/** A host's options for the release. `pace` slows the scripted model, and `gate` holds the release at its highlights. */
export function releaseHost(
  folder,
  { pace = 0, gate = Promise.resolve(), announcement = "Tidewatch 2.4.0 is out." } = {},
) {
  const call = (name, input, text = "") => ({ text, calls: [{ name, input }] });
  const replies = {
    Which: [call("run_code", { code: program }), "Three issues were closed."],
    What: [
      call("delegate__reader", { query: "Find the current version." }),
      "Longer forecasts, faster charts and a sync fix.",
    ],
    Find: [call("read", { path: ".env" }), call("read", { path: "package.json" }), "It is 2.3.1."],
    Assess: ["Low risk."],
    Pick: ["the 14-day forecast."],
    Add: [
      call("read", { path: "CHANGELOG.md" }),
      call(
        "edit",
        { path: "CHANGELOG.md", old: entry, new: written },
        "The Unreleased section is empty, so I will turn it into 2.4.0.",
      ),
      "The changelog is up to date.",
    ],
    Announce: [announcement],
  };
  const model = scriptedModel(async ({ prompt, turn }) => {
    const [word] = prompt.split(" ");
    if (word === "Pick") await gate;
    const reply = replies[word][turn - 1];
    const usage = { inputTokens: 900 * turn + 7 * prompt.length, outputTokens: 60 + prompt.length };
    return {
      ...(typeof reply === "string" ? { text: reply } : reply),
      usage,
      delayMs: pace * (2 + ((prompt.length + turn) % 4)),
    };
  });
  return {
    store: "memory:",
    workspace: folder,
    policy: `${folder}/policy.yaml`,
    sandbox: "none",
    models: { default: { model, price: { input: 3, output: 15 } } },
    experts: [
      { key: "lead", instruction: "You lead the release.", tools: ["read"], delegates: ["reader"] },
      { key: "reader", instruction: "You read files.", tools: ["read"] },
    ],
    actions: [
      {
        name: "issues.get",
        description: "Get one issue.",
        realm: "tracker",
        kind: "read",
        input: { type: "object", properties: { id: { type: "number" } } },
        run: async ({ id }) => ({ id, closed: true }),
      },
    ],
  };
}
