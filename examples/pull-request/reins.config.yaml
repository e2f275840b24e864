models:
  default: anthropic/claude-sonnet-5-5
limits:
  maxTotalTokens: 500000
policy:
  version: 1
  model: { class: balanced, reasoning: medium }
  runtime:
    filesystem: workspace-write
    approval: guarded-auto
    network_access: false
    tools: [read, grep, glob, edit, write]
  safety:
    protected_paths: [".env", ".env.*", ".github/**"]
    dangerous_shell_commands: { ask: [] }
