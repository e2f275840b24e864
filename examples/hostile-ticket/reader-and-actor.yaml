schemaVersion: "1.0"
name: reader-and-actor
steps:
  # An answer that can only be one of these words is no longer untrusted.
  - id: reader
    type: prompt
    tools: [tickets.get]
    prompt: Read ticket 7, and say what it is about.
    outputSchema:
      type: object
      properties: { topic: { enum: [delivery, refund, other] } }
      required: [topic]
      additionalProperties: false
    outputVariable: ticket
  - id: actor
    type: prompt
    tools: [crm.get, mail.send]
    prompt: Ticket 7 is about {{ ticket.topic }}. Look up its customer, and mail them an answer.
