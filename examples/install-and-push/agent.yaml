schemaVersion: "1.0"
name: install-and-push
steps:
  - id: add
    type: prompt
    tools: [shell]
    prompt: Install the package greet, check that it loads, then commit and push.
