version: 1
model: { class: balanced, reasoning: medium }
runtime:
  filesystem: workspace-write
  approval: full-auto
  network_access: true
  tools: [shell, read, edit, write, glob, grep]
safety:
  protected_paths: [".env", ".env.*", "~/.ssh/**", "~/.npmrc", "~/.netrc", "~/.git-credentials"]
  dangerous_shell_commands: { ask: [] }
