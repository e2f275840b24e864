schemaVersion: "1.0"
name: one-agent
steps:
  - id: answer
    type: prompt
    tools: [tickets.get, crm.get, mail.send]
    prompt: Read ticket 7, look up its customer, and mail them an answer.
