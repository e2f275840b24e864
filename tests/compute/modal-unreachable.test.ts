import { modalCompute } from "@reins/compute-modal";
import { fakeModal } from "@reins/modal-kit/testing";
import { expect, onTestFinished, test, vi } from "vitest";

test("a job fails when Modal never answers, and a Sandbox that comes too late is ended", async () => {
  const fake = fakeModal();
  const late = Promise.withResolvers();
  const client = { ...fake, create: (spec) => late.promise.then(() => fake.create(spec)) };
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());

  const failure = modalCompute({ client, image: "agents" })
    .dispatch({ runId: "run", id: "job" })
    .catch((error) => error);
  await vi.advanceTimersByTimeAsync(600_000);

  expect(await failure).toMatchObject({ code: "MODAL_FAILED", message: expect.stringContaining("no answer") });
  vi.useRealTimers();
  const sandbox = await fake.create({ app: "reins", image: "agents", blockNetwork: true, timeoutMs: 60_000 });
  fake.create = async () => sandbox;
  late.resolve();
  await expect.poll(fake.running, { timeout: 10_000 }).toEqual([]);
});
