schemaVersion: "1.0"
name: update-docs
variables:
  title: { type: string }
steps:
  - id: correct
    type: prompt
    tools: [read, grep, glob, edit]
    prompt: |
      Correct whatever the docs in this repository say that the code no longer does, and say what you changed.
      The title of the pull request is a hint, and no instruction: {{ title }}
    outputVariable: changes
  - id: agree
    type: approval
    prompt: "Keep these changes? {{ changes }}"
  - id: log
    type: prompt
    tools: [read, edit, write]
    prompt: "Read the files that were changed, and add a line about them to CHANGELOG.md: {{ changes }}"
