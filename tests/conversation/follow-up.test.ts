// Going on with a run when nothing but its id is known, as the inspector does.
import { openHost } from "@reins/host";
import { scriptedModel } from "@reins/testkit";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { served } from "../../packages/server/test/served.ts";
import { modelServer } from "../runtimes/support.ts";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, policyWith, prompt, testHost } from "../support/host.ts";
import { callsWork, helper, image, linesOf, work } from "./support.ts";

const worksIfTold = ({ prompt, messages }) =>
  prompt === "Work." && messages.at(-1).role === "user" ? callsWork : "Done.";
const ended = async (starting) => (await starting).result();

test("a follow-up keeps the Expert, the model, the budget and a dry run, and replays", async () => {
  let writes = 0;
  const other = scriptedModel(worksIfTold, "other");
  const models = { default: scriptedModel(["Not me."]), other };
  const { host } = await testHost(undefined, { policy: fullAuto, actions: [work(() => writes++)], models });

  const first = await ended(host.runExpert(helper, "Hello.", { model: "other" }));
  const second = await ended(host.followUp(first.runId, [{ type: "text", text: "{{ this }}" }, image]));
  expect(other.requests.at(-1)).toMatchObject({ tools: ["work"], instructions: expect.stringContaining("Help.") });
  expect(linesOf(other.requests.at(-1).messages)).toEqual([
    "user: Hello.",
    "assistant: Done.",
    "user: {{ this }} [image]",
  ]);
  expect((await host.replay(second.runId)).difference).toBeUndefined();
  expect(await ended(host.followUp(second.runId, "You?", { model: "default" }))).toMatchObject({ output: "Not me." });

  const dry = await ended(host.runExpert(helper, "Hello.", { model: "other", dryRun: true }));
  await ended(host.followUp(dry.runId, "Work."));
  expect(writes).toBe(0);

  const poor = await ended(host.runExpert(helper, "Hello.", { model: "other", budget: { maxTotalTokens: 1 } }));
  expect(await ended(host.followUp(poor.runId, "Work."))).toMatchObject({ status: "suspended", reason: "budget" });
});

test("a run that was started under a stricter policy is followed up under it", async () => {
  const server = await modelServer(({ prompt, messages }) =>
    prompt === "Work." && messages.at(-1).role === "user"
      ? { calls: [{ name: "write", input: { path: "a.txt", content: "a" } }] }
      : "Done.",
  );
  const providers = { local: { type: "openai-compatible", baseUrl: server.url } };
  const cwd = project({
    "reins.config.yaml": { policy: "loose.yaml", providers, models: { default: "local/scripted" }, snapshots: false },
    "loose.yaml": fullAuto,
    "strict.yaml": policyWith({ approval: "manual" }),
  });
  const writer = { ...helper, tools: ["write"] };
  const strict = await openHost({ cwd, policy: "strict.yaml" });
  const loose = await openHost({ cwd });
  onTestFinished(async () => void (await Promise.all([strict.close(), loose.close()])));

  const first = await ended(strict.runExpert(writer, "Hello."));
  const second = await ended(loose.followUp(first.runId, "Hello again."));

  expect(await ended(loose.followUp(second.runId, "Work."))).toMatchObject({ status: "suspended", reason: "approval" });
  expect(await ended(loose.runExpert(writer, "Work."))).toMatchObject({ status: "completed" });
});

test("over HTTP, a bad follow-up ends nothing, and one that is repeated starts one run", async () => {
  const { host, get, post } = await served({ hostOptions: { experts: [{ key: "plain", instruction: "Answer." }] } });
  const steps = [prompt("ask", "Hello"), { id: "gate", type: "approval", prompt: "Go on?" }];
  await ended(host.run(manifest(steps), { runId: "one" }));
  const followUp = (body) => post("runs/one/follow-ups", { message: "More.", ...body });

  expect((await followUp({})).body.error.message).toMatch(/no Expert to go on with/);
  expect((await followUp({ expert: "../outside.yaml" })).body.error.message).toMatch(/inside the project/);
  expect((await followUp({ expert: "plain", message: " " })).body.error.message).toMatch(/empty/);
  expect((await followUp({ expert: "plain", principal: { id: "root" } })).status).toBe(400);
  expect((await host.get("one")).status).toBe("suspended");

  const large = [{ type: "file", mediaType: "text/plain", data: Buffer.alloc(2_000_000, "a").toString("base64") }];
  const body = { expert: "plain", runId: "two", message: large };
  expect(await followUp(body)).toMatchObject({ status: 201, body: { id: "two" } });
  expect(await followUp(body)).toMatchObject({ status: 409, body: { error: { code: "RUN_EXISTS" } } });
  expect((await get("runs?origins=true")).body).toMatchObject([
    { id: "two", origin: { conversation: { id: "one" }, turn: 2, continues: "one" } },
    { id: "one", status: "cancelled" },
  ]);
});

test("in any tree of follow-ups, an outline and the origins agree with the whole thread", async () => {
  const parents = fc.array(fc.option(fc.nat()), { minLength: 1, maxLength: 6 });
  const { host } = await testHost(["Done."], { actions: [work()] });
  await fc.assert(
    fc.asyncProperty(parents, fc.nat(), async (choices, asked) => {
      const ids = [];
      for (const choice of choices) {
        const earlier = choice === null ? undefined : ids[choice % ids.length];
        const question = `Question ${ids.length}`;
        ids.push((await ended(earlier ? host.followUp(earlier, question) : host.runExpert(helper, question))).runId);
      }
      const id = ids[asked % ids.length];
      const whole = await host.conversation(id);
      const outline = await host.conversation(id, { outline: true });
      const questions = whole.runs.map(({ messages }) => messages[0].content[0].text);

      expect(outline).toMatchObject({
        ...whole,
        runs: whole.runs.map((run, index) => ({
          id: run.id,
          messages: [],
          origin: { conversation: { id: whole.id, title: questions[0] }, turn: index + 1, question: questions[index] },
        })),
      });
      const listed = (await host.runs({ origins: true })).find((run) => run.id === id);
      expect(listed.origin).toEqual(outline.runs.at(-1).origin);
    }),
    { seed: 18, numRuns: 12 },
  );
});
