import { randomUUID } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { setUp } from "../cli/fixtures.ts";
import { processesWith } from "../support/containers.ts";
import { startReceiver } from "../support/host.ts";
import { bash, canRunCode, code, patiently, stage } from "./support.ts";

const writeCsv = `
import csv, json, os
with open(os.path.join(os.environ["AGENT_OUTPUT_DIRECTORY"], "sales.csv"), "w", newline="") as file:
    csv.writer(file).writerows(json.load(open(os.environ["AGENT_VARIABLES_FILE"]))["rows"])`;
const sumCsv = `
import { readFileSync } from "node:fs";
const rows = readFileSync(process.env.AGENT_INPUT_DIRECTORY + "/sales.csv", "utf8").trim().split("\\n");
process.stdout.write(String(rows.reduce((sum, row) => sum + Number(row.split(",")[1]), 0)));`;

/** Python that first starts a process in a session of its own, with a mark to find it by. */
const withChild = (mark, rest) => `
import subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)", "${mark}"], start_new_session=True)
${rest}`;

describe.runIf(canRunCode)("code steps", () => {
  test("Python writes a CSV that Node reads, Bash reports on, and `reins artifacts` fetches", async () => {
    const report = `printf '%s in %s' "$(grep -o '"total":"[0-9]*"' "$AGENT_VARIABLES_FILE")" "$(ls "$AGENT_INPUT_DIRECTORY")"`;
    const { run, command } = stage(
      [
        code("write", "python", writeCsv),
        code("sum", "node", sumCsv, { outputVariable: "total" }),
        bash("report", report),
      ],
      {
        variables: {
          rows: [
            ["thé", 3],
            ["milk", 4],
          ],
        },
      },
    );
    expect(await run()).toMatchObject({
      code: 0,
      output: '"total":"7" in sales.csv',
      created: [{ name: "sales.csv", mediaType: "text/csv", size: 16 }],
    });
    expect((await command("artifacts", "run", "sales.csv")).stdout).toBe("thé,3\r\nmilk,4\r\n");
  });

  test("a prompt's file part names an artifact", async () => {
    const messages = [{ role: "user", content: [{ type: "file", artifact: "notes.txt" }] }];
    const steps = [bash("write", "echo high tide >output/notes.txt"), { id: "ask", type: "prompt", messages }];
    const { run, server } = await setUp({ "agent.yaml": { schemaVersion: "1.0", steps } });
    expect(await run("run", "agent.yaml")).toMatchObject({ code: 0, stdout: "done\n" });
    expect(JSON.stringify(server.requests)).toContain("high tide");
  });

  test("passes of a loop that run at once each read their own file", async () => {
    const write = `grep -o '"item":"."' "$AGENT_VARIABLES_FILE" | cut -c9 >output/item`;
    const wait = `grep -q '"item":"a"' "$AGENT_VARIABLES_FILE" && sleep 2 || sleep 1`;
    const steps = [bash("write", write), bash("wait", wait), bash("read", 'cat "$AGENT_INPUT_DIRECTORY/item"')];
    const loop = { id: "each", type: "loop", steps, loop: { source: "names", concurrency: 2 } };
    const { output, stderr } = await stage([loop], { variables: { names: ["a", "b"] } }).run();
    expect(output, stderr).toEqual(["a\n", "b\n"]);
  });

  test("a folder takes the place of an earlier file of its name", async () => {
    const steps = ["echo old >output/a", "mkdir output/a; echo new >output/a/b", 'cat "$AGENT_INPUT_DIRECTORY/a/b"'];
    expect((await stage(steps.map((text, at) => bash(`step${at}`, text))).run()).output).toBe("new\n");
  });

  test.each([
    [
      "allocates without end",
      "held = []\nwhile True: held.append(b'x' * 2**20)",
      30_000,
      /ran out of memory.*128 MiB/s,
    ],
    ["never ends", "while True: pass", 2000, /still running after 2000 ms.*timeoutMs/s],
    ["reaches for the network", "import urllib.request\nurllib.request.urlopen('URL')", 30_000, /have no network/],
    ["prints too much", "print('x' * 2**21)", 30_000, /more than 1 MiB.*AGENT_OUTPUT_DIRECTORY/s],
  ])("a step that %s fails clearly and leaves no process behind", async (_, text, timeoutMs, message) => {
    const mark = randomUUID();
    const { url, requests } = await startReceiver();
    const step = code("wild", "python", withChild(mark, text.replace("URL", url)), { timeoutMs });
    const { code: exit, error } = await stage([step], { config: { limits: { codeMemoryBytes: 128 * 2 ** 20 } } }).run();
    expect(`${error.message} ${error.hint}`).toMatch(message);
    expect([exit, processesWith(mark), requests]).toEqual([1, [], []]);
  });

  test("the host's kill -9 ends the step's processes", async () => {
    const mark = randomUUID();
    const { child } = stage([code("wait", "python", withChild(mark, "import time; time.sleep(300)"))]).begin();
    await vi.waitFor(() => expect(processesWith(mark)).not.toEqual([]), patiently);
    child.kill("SIGKILL");
    await vi.waitFor(() => expect(processesWith(mark)).toEqual([]), patiently);
  });

  test("a step sees only the variables that the host allows", async () => {
    const environment = { ALLOWED: "yes", OTHER: "no" };
    const step = bash("show", 'echo "$ALLOWED,$OTHER,$OF_THE_HOST"', { environment });
    const { run } = stage([step], { config: { environment: ["ALLOWED"] }, env: { OF_THE_HOST: "no" } });
    expect((await run()).output).toBe("yes,,\n");
  });
});
