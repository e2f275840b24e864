schemaVersion: "1.0"
name: five-fixes
variables:
  tasks:
    - { name: slug, harness: claude-code }
    - { name: total, harness: codex }
    - { name: expiry, harness: claude-code }
    - { name: pages, harness: codex }
    - { name: cheapest, harness: codex }
steps:
  - id: tasks
    type: loop
    worktree: true
    loop: { source: tasks, itemVariable: task, concurrency: 5 }
    steps:
      - id: tries
        type: loop
        loop: { maxIterations: 3, goal: tests.exitCode == 0, resultVariable: answer, outputMode: final }
        steps:
          - id: claude
            type: prompt
            when: task.harness == 'claude-code'
            runtime: claude-code
            tools: &tools [read, edit, shell]
            prompt: &prompt |
              Make test/{{ task.name }}.js pass. This is try {{ loop.iteration }}.
              {{ loop.previous.output.stdout }}
            outputVariable: answer
          - id: codex
            type: prompt
            when: task.harness == 'codex'
            runtime: codex
            tools: *tools
            prompt: *prompt
            outputVariable: answer
          - id: test
            type: tool
            tool: shell
            input: { command: "npm test -- test/{{ task.name }}.js" }
            outputVariable: tests
