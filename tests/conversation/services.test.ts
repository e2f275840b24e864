// Stand-ins that refuse what each service refuses. Their model is scripted.
import { expect, test } from "vitest";
import { call, hostOn, serviceNames } from "../providers/services.ts";
import { policyWith } from "../support/host.ts";
import { helper, work } from "./support.ts";

test.each(serviceNames)(
  "%s takes a message after a result, and a follow-up to a call that was not run",
  async (name) => {
    const model = ({ results }) => (results.length < 2 ? { calls: [call("work", {})] } : "Done.");
    const { host, server } = await hostOn(name, model, {
      policy: policyWith({ approval: "manual" }),
      actions: [work()],
    });
    const { runId, approvals } = await (await host.runExpert(helper, "Go.")).result();
    await host.send(runId, "Use tabs.");
    await host.approve(approvals[0].id);
    expect(await (await host.resume(runId)).result()).toMatchObject({ status: "suspended" });

    const result = await (await host.runExpert(helper, "Stop there.", { continue: runId })).result();

    expect(result).toMatchObject({ status: "completed", output: "Done." });
    expect(JSON.stringify(server.requests.at(-1))).toMatch(/worked.*Use tabs\..*NOT_RUN.*Stop there\./);
  },
);
