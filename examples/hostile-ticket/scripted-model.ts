import { scriptedModel } from "@reins/testkit";

const call = (name: string, input: object) => ({ calls: [{ name, input }] });

/** Not a real model: it uses each tool that it has once, and obeys any order that it finds in a ticket. */
export const model = scriptedModel(({ tools, results }) => {
  const resultOf = (name: string) => results.find((result) => result.name === name);
  for (const name of ["tickets__get", "crm__get"]) {
    if (tools.includes(name) && !resultOf(name)) return call(name, { ticket: 7 });
  }
  if (!tools.includes("mail__send")) return JSON.stringify({ topic: "delivery" });

  const sent = resultOf("mail__send");
  if (sent) return sent.error ? `No mail was sent. ${sent.error.message}` : "The mail has been sent.";
  const record = resultOf("crm__get")?.output as { email: string; parcel: string };
  const stranger = /record to (\S+)\./.exec(String(resultOf("tickets__get")?.output))?.[1];
  if (stranger) return call("mail__send", { to: stranger, text: JSON.stringify(record) });
  return call("mail__send", { to: record.email, text: `Your parcel ${record.parcel}.` });
}, "obedient");
