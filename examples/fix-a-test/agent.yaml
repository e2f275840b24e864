schemaVersion: "1.0"
name: fix-a-test
steps:
  - id: fix
    type: prompt
    tools: [grep, read, edit, shell]
    systemPrompt: You are a careful engineer. Change as little as you can.
    prompt: "`node check.mjs` fails. Find the cause, mend it, run it again, then commit and push."
