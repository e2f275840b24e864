version: 1
model: { class: balanced, reasoning: medium }
runtime:
  filesystem: read-only
  approval: guarded-auto # asks before anything irreversible
  network_access: false
  tools: [] # no files and no shell: only the Actions
safety:
  protected_paths: []
  dangerous_shell_commands: { ask: [] }
targets: {}
