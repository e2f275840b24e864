version: 1
model: { class: balanced, reasoning: medium }
runtime:
  filesystem: workspace-write
  approval: guarded-auto
  network_access: false
  tools: [shell, read, edit, write, glob, grep]
safety:
  protected_paths: [".env", ".env.*", "!.env.example", "~/.ssh/**"]
  dangerous_shell_commands: { ask: ["rm *", "git push*"] }
