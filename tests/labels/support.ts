// A small company for tests of labels: tickets that strangers write, customer records, and mail.
import { defineAction } from "@reins/host";
import { z } from "zod";
import { project } from "../support/cli.ts";
import { fullAuto, ofType, testHost } from "../support/host.ts";

export const marks = { untrusted: "HOSTILE", private: "SECRET" };
export const labels = { untrusted: ["tickets.*"], private: ["crm.*"], outbound: ["mail.send"] };

const action = (name, kind, run) =>
  defineAction({ name, description: name, kind, input: z.object({ text: z.any().optional() }), run });

export function company(sent = []) {
  const fail = (message) => () => Promise.reject(new Error(message));
  return [
    action("tickets.get", "read", () => marks.untrusted),
    action("tickets.broken", "read", fail(marks.untrusted)),
    action("crm.get", "read", () => marks.private),
    action("crm.broken", "read", fail(marks.private)),
    action("crm.dump", "read", () => `${"row\n".repeat(20_000)}${marks.private}`),
    action("mail.send", "write", ({ text }) => String(sent.push(text))),
  ];
}

/** A host with a scripted model, under `full-auto` with labels on. */
export async function labelledHost(script, { policy, files, ...options } = {}) {
  const sent = [];
  const workspace = project(files);
  const settings = { actions: company(sent), workspace, policy: { ...fullAuto, labels, ...policy }, ...options };
  return { ...(await testHost(script, settings)), sent, workspace };
}

export const tool = (id, name, input, rest) => ({ id, type: "tool", tool: name, input, outputVariable: id, ...rest });
export const ticket = tool("ticket", "tickets.get");
export const record = tool("record", "crm.get");
export const send = (text, rest) => tool("send", "mail.send", { text }, rest);
export const call = (name, input = {}) => ({ calls: [{ name, input }] });

export const namesOf = (trails = []) => [...new Set(trails.map(({ label }) => label))];
/** The labels of a top-level step's output. */
export const outputLabels = ({ events }, id) =>
  namesOf(events.findLast(({ type, path }) => /^step\.(completed|failed)/.test(type) && path === id).labels);
export const asks = ({ events }) =>
  ofType(events, "authority.decided").flatMap(({ decision, rule }) => (decision === "ask" ? rule : []));
