schemaVersion: "1.0"
name: research-brief
variables:
  topic: { type: string }
steps:
  # Neither of these reads what the other writes, so they run at the same time.
  - id: research
    type: prompt
    prompt: Research {{ topic }} and return concise notes.
    outputVariable: notes
  - id: misconceptions
    type: prompt
    prompt: List what people most often get wrong about {{ topic }}.
    outputVariable: misconceptions
  - id: draft
    type: prompt
    prompt: |
      Draft a brief on {{ topic }} from these notes, and correct the misconceptions.
      Notes: {{ notes }}
      Misconceptions: {{ misconceptions }}
