import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { manifest } from "../../../tests/support/host.ts";
import { product, support, users } from "./product.ts";

const everything = ["instructions", "rules", "principals", "errors", "tools", "costs"];

test.each([[[]], [everything]])(
  "the description is valid, and fits every route's real replies (%j)",
  async (reveal) => {
    const gate = manifest([{ id: "gate", type: "approval", prompt: "Go on?" }]);
    const callers = { ann: { ...users.ann, reveal, allow: ["POST /api/runs/:id/follow-ups"] } };
    const { as } = await product({ agents: { support, gate }, callers, canApprove: () => true });
    const ann = as("ann");
    const { body: description } = await ann.get("openapi.json");
    expect(await new Validator().validate(structuredClone(description))).toEqual({ valid: true });

    const ajv = new Ajv2020({ strict: false, validateFormats: false, inlineRefs: false, validateSchema: false });
    const { components, paths } = description;
    ajv.addSchema({ components }, "api");
    function expectFit(schema, value, label) {
      ajv.validate(schema.$ref ? `api${schema.$ref}` : schema, value);
      expect(ajv.errors, label).toBeNull();
    }

    const used = new Set();
    async function use(method, template, { body, ...values } = {}) {
      const operation = paths[`/api/${template}`][method.toLowerCase()];
      used.add(operation.operationId);
      if (body) expectFit(operation.requestBody.content["application/json"].schema, body, template);
      const reply = await ann.send(
        method,
        template.replace(/{(\w+)}/g, (_, name) => values[name]),
        body,
      );
      const { content = {} } = operation.responses[reply.status >= 400 ? "default" : reply.status];
      const type = reply.headers.get("content-type")?.split(";")[0];
      expect(Object.keys(content), template).toEqual(type ? [type] : []);
      if (reply.body) expectFit(content[type].schema, reply.body, `${template} ${reply.text}`);
      return reply;
    }

    const { id } = (await use("POST", "runs", { body: { agent: "support", query: "refund" } })).body;
    const { approvals } = (await use("GET", "runs/{id}/result", { id })).body;
    await use("POST", "runs/{id}/messages", { id, body: { message: [{ type: "text", text: "Please." }] } });
    for (const path of ["agents", "runs", "approvals", "runs/{id}", "runs/{id}/conversation"])
      await use("GET", path, { id });
    await use("POST", "approvals/{id}/approve", { id: approvals[0].id, body: { note: "Fine." } });
    await use("GET", "approvals/{id}", approvals[0]);
    for (const path of ["result", "graph", "conversation", "artifacts"]) await use("GET", `runs/{id}/${path}`, { id });
    await use("GET", "runs/{id}/artifacts/{reference}", { id, reference: "none" });
    await use("GET", "runs/{id}/events/{seq}", { id, seq: 1 });
    const events = [...(await use("GET", "runs/{id}/events", { id })).text.matchAll(/^data: ({"type.*)/gm)];
    expect(events.length).toBeGreaterThan(10);
    for (const [, event] of events) expectFit({ $ref: "#/components/schemas/Event" }, JSON.parse(event), event);

    expect((await use("POST", "runs/{id}/follow-ups", { id, body: { message: "Thanks." } })).status).toBe(201);

    const waiting = await ann.run({ agent: "gate" });
    await use("POST", "approvals/{id}/deny", waiting.approvals[0]);
    expect((await use("GET", "runs/{id}/result", { id: waiting.runId })).body.status).toBe("failed");
    await use("POST", "runs/{id}/resume", { id: waiting.runId });
    await use("POST", "runs/{id}/cancel", { id: waiting.runId });
    expect(
      (await use("POST", "runs", { body: { agent: "support", query: [{ type: "text", text: "x" }], runId: "x" } }))
        .status,
    ).toBe(403);

    const chat = { agent: "support", id: "c1" };
    expect((await use("GET", "chat/{agent}/{id}/stream", chat)).status).toBe(204);
    const message = { id: "m1", role: "user", parts: [{ type: "text", text: "refund" }] };
    await use("POST", "chat/{agent}", { ...chat, body: { id: "c1", messages: [message] } });
    for (const path of ["", "/{id}", "/{id}/stream"]) await use("GET", `chat/{agent}${path}`, chat);
    await use("POST", "chat/{agent}/{id}/stop", chat);

    const described = Object.values(paths).flatMap((methods) =>
      Object.values(methods).flatMap(({ operationId }) => operationId ?? []),
    );
    expect([...used].sort()).toEqual(described.sort());
  },
);
