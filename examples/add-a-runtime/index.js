import { join } from "node:path";
import { harnessRuntime, historyAsText, modelError, resultContent, textIn, transcriptOf } from "@reins/harness-kit";

/** @type {import("@reins/harness-kit").Harness} */
const robot = {
  name: "acme/robot",
  title: "Robot",
  program: join(import.meta.dirname, "robot.js"),
  package: "@acme/reins-runtime-robot",
  testedVersion: "1.0.0",
  tiers: { fast: "robot-mini", balanced: "robot", powerful: "robot-max" },
  keyVariables: ["ROBOT_KEY"],
  loginHint: "Set runtimes.acme/robot.provider",

  async drive(session) {
    const { task, model, options } = session;
    const { instructions, history, prompt } = transcriptOf(task);
    const child = session.start([], { ROBOT_URL: options.provider?.baseUrl ?? "http://127.0.0.1:8080/v1" });
    child.send({
      model,
      system: instructions,
      prompt: `${historyAsText(history)}\n\n${textIn(prompt)}`.trim(),
      tools: task.tools.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
    });

    for await (const message of child.messages()) {
      if (message.type === "reply") {
        session.text(message.text);
        session.replied(model, { inputTokens: message.read, outputTokens: message.written });
      } else if (message.type === "call") {
        const result = await session.call(message.name, message.input, message.id);
        child.send({ result: textIn(resultContent(result).content) });
      } else if (message.type === "error") throw modelError("Robot", message);
      else if (message.type === "done") return session.answer();
    }
    throw await child.failure();
  },
};

export default (options) => harnessRuntime(robot, options);
