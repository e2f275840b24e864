name: Agent

# Not pull_request_target, which would give the secrets to a fork's code.
on: pull_request

permissions:
  contents: read

# A new push makes the waiting run out of date.
concurrency:
  group: agent-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  start:
    # Forks and Dependabot get no secrets, so there is nothing to run.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    outputs:
      waits: ${{ steps.agent.outputs.waits }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install Reins
        env:
          REINS_PACKAGE: ${{ vars.REINS_PACKAGE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/reins" "${REINS_PACKAGE:?Set the repository variable REINS_PACKAGE.}"
          echo "$RUNNER_TEMP/reins/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Run the agent until it waits
        id: agent
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          # Through the environment, the title stays text. Written into the script, it would be run.
          TITLE: ${{ github.event.pull_request.title }}
        run: |
          # The runner would take a line that the model starts with :: for a command.
          token=$(node -p 'crypto.randomUUID()')
          echo "::stop-commands::$token"
          trap 'echo "::$token::"' EXIT

          code=0
          reins run agent.yaml --run-id pr --worktree --var "title=$TITLE" 2>&1 || code=$?
          if [ "$code" != 3 ]; then exit "$code"; fi

          # Exit code 3 also stands for a spent budget, which no approval lifts.
          reins approvals pr --json | node -e 'process.exit(JSON.parse(fs.readFileSync(0)).length > 0 ? 0 : 3)'
          reins export pr --out "$RUNNER_TEMP/run.jsonl"
          # Indented, it is shown as text and not as Markdown.
          { reins approvals pr; reins diff pr; } | tr -d '\r' | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
          echo "waits=true" >> "$GITHUB_OUTPUT"
      - if: steps.agent.outputs.waits == 'true'
        uses: actions/upload-artifact@v4
        with:
          name: run
          path: ${{ runner.temp }}/run.jsonl
          retention-days: 30
          overwrite: true

  finish:
    needs: start
    if: needs.start.outputs.waits == 'true'
    # Give this environment required reviewers. Without them, the job starts at once and nobody is asked.
    environment: agent-approval
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install Reins
        env:
          REINS_PACKAGE: ${{ vars.REINS_PACKAGE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/reins" "${REINS_PACKAGE:?Set the repository variable REINS_PACKAGE.}"
          echo "$RUNNER_TEMP/reins/node_modules/.bin" >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v5
        with:
          name: run
          path: ${{ runner.temp }}
      - name: Approve what was shown, and finish
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          token=$(node -p 'crypto.randomUUID()')
          echo "::stop-commands::$token"
          trap 'echo "::$token::"' EXIT

          reins import "$RUNNER_TEMP/run.jsonl"
          reins approvals pr --json |
            node -e 'for (const { id } of JSON.parse(fs.readFileSync(0))) console.log(id)' |
            xargs reins approve --by "reviewers of agent-approval" 2>&1
          reins resume pr 2>&1
          reins diff pr > "$RUNNER_TEMP/changes.patch"
      - uses: actions/upload-artifact@v4
        with:
          name: changes
          path: ${{ runner.temp }}/changes.patch
          overwrite: true
