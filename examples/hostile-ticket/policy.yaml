version: 1
model: { class: balanced, reasoning: medium }
runtime: { filesystem: read-only, approval: full-auto, network_access: false, tools: [] }
safety: { protected_paths: [], dangerous_shell_commands: { ask: [] } }
labels:
  untrusted: ["tickets.*"] # anyone can write a ticket
  private: ["crm.*"]
  outbound: [mail.send]
