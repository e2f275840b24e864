// Embeds the host: runs the agent until it needs approvals, shuts down, and finishes the run on a new host.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { styleText } from "node:util";
import { type Approval, createHost } from "@reins/host";
import { dollars, openDatabase } from "./database.ts";
import { shopHost } from "./shop.ts";

const folder = mkdtempSync(join(tmpdir(), "reins-demo-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));
const database = openDatabase(join(folder, "shop.db"));
const atTerminal = process.stdin.isTTY && process.stdout.isTTY;

function heading(text: string): void {
  console.log(`\n${styleText("bold", text)}`);
}

function show(text: string): void {
  console.log(text.replace(/^(?=.)/gm, "   "));
}

async function decide({ input }: Approval): Promise<{ approved: boolean; by: string; note?: string }> {
  if (!atTerminal) {
    const approved = (input as { cents: number }).cents <= 10_000;
    return { approved, by: "Stand-in", note: approved ? undefined : "Over $100." };
  }
  const terminal = createInterface(process.stdin, process.stdout).on("SIGINT", () => process.exit(130));
  const typed = await terminal.question("   Approve? [y/N] ").catch(() => "");
  terminal.close();
  return { approved: /^y(es)?$/i.test(typed.trim()), by: "You" };
}

console.log("A support agent works through four tickets in a SQLite order database.");
console.log("The model is scripted, so this needs no key. The isolate, policy, journal and database are real.");

const first = await createHost(shopHost(database, folder));
const run = await first.run(join(import.meta.dirname, "agent.yaml"), { principal: { id: "support-agent" } });
const waiting = await run.result();
const [program] = (await first.trace(run.id)).calls;
await first.close();
if (waiting.status !== "suspended" || !program) throw new Error(`The run did not wait: ${JSON.stringify(waiting)}`);

heading("1. The scripted model submits one program, against the shop's typed SDK");
show((program.input as { code: string }).code);

heading("2. Reads run freely. A refund needs approval, so the run suspends and its host shuts down");
if (!atTerminal) show("There is no terminal to ask at, so a stand-in for a person approves up to $100.\n");
const second = await createHost(shopHost(database, folder));
for (const approval of await second.approvals(run.id)) {
  show(`${approval.preview}\n  ${approval.reason}`);
  const { approved, ...answer } = await decide(approval);
  await (approved ? second.approve(approval.id, answer) : second.deny(approval.id, answer));
  show(`  ${approved ? styleText("green", "approved") : styleText("red", "denied")} by ${answer.by}`);
}

heading("3. A new host takes the program up from the journal");
const resumed = await second.resume(run.id);
const started: string[] = [];
for await (const event of resumed.events()) if (event.type === "tool.started") started.push(event.tool);
const result = await resumed.result();
await second.close();
if (result.status !== "completed") throw new Error(`The run did not complete: ${JSON.stringify(result)}`);
show(String(result.output));

heading("4. What happened");
const refunds = database.prepare("SELECT orderId, cents FROM refunds ORDER BY orderId").all();
database.close();
show(
  `Refunds in the database: ${refunds.map(({ orderId, cents }) => `${orderId} ${dollars(Number(cents))}`).join(", ") || "none"}`,
);
show(`Reads before the wait: ${program.calls.filter(({ status }) => status === "completed").length}`);
show(`Reads repeated after it: ${started.filter((tool) => tool !== "refunds__issue").length}`);
console.log("\nexamples/support-refunds/README.md shows the same run from the command line.");
