schemaVersion: "1.0"
name: support-refunds
steps:
  - id: refunds
    type: prompt
    mode: code
    tools: ["tickets.*", "orders.*", "refunds.*"]
    prompt: |
      Work through the open support tickets. Look up each ticket's order and prepare a refund.
      Where one is due, issue it, and give the approver your reason. Then report on every ticket.
