import type { ScriptedReply, ScriptedRequest } from "@reins/testkit";

/** For each task, the edit that each try makes. The first try at `slug` is not enough. */
const edits: Record<string, { old: string; new: string }[]> = {
  slug: [
    { old: "replace(", new: "replaceAll(" },
    { old: "title.", new: "title.trim()." },
  ],
  total: [{ old: "price + quantity", new: "price * quantity" }],
  expiry: [{ old: "now - ms", new: "now + ms" }],
  pages: [{ old: "Math.floor", new: "Math.ceil" }],
  cheapest: [{ old: "Math.max", new: "Math.min" }],
};

/** Makes one edit, and then answers. */
export function script({ messages, tools }: ScriptedRequest): ScriptedReply {
  const conversation = JSON.stringify(messages);
  const [, name = "", attempt] = /Make test\/(\w+)\.js pass\. This is try (\d+)/.exec(conversation) ?? [];
  const edit = edits[name]?.[Number(attempt) - 1];
  // A harness that was started again after a crash may be shown its earlier calls as text.
  if (!edit || conversation.includes(edit.new)) return `I changed src/${name}.js.`;

  // Each harness puts its own prefix before a tool's name.
  const tool = tools.find((offered) => offered.endsWith("edit")) ?? "edit";
  return { calls: [{ name: tool, input: { path: `src/${name}.js`, ...edit } }] };
}
