import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../src/index.ts";

async function poster(script) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  return async (path, body) => {
    const response = await fetch(server.url + path, { method: "POST", body: JSON.stringify(body) });
    return { status: response.status, ...(await response.json()) };
  };
}

test("a list is indexed by turn, and its last reply repeats", async () => {
  const post = await poster(["one", "two"]);
  const exchange = [
    { role: "user", content: "Go." },
    { role: "assistant", content: "Gone." },
  ];
  const replies = [];
  for (const earlier of [1, 0, 0, 5]) {
    const { choices } = await post("/chat/completions", { messages: Array(earlier).fill(exchange).flat() });
    replies.push(choices[0].message.content);
  }
  expect(replies).toEqual(["two", "one", "one", "two"]);
});

test("a script that throws is a 400 with its message, and an unknown path a 404", async () => {
  const post = await poster(() => Promise.reject(new Error("Unexpected prompt.")));
  expect(await post("/messages", {})).toMatchObject({
    status: 400,
    error: { message: "The script failed: Unexpected prompt." },
  });
  expect(await post("/embeddings", {})).toMatchObject({ status: 404 });
});
