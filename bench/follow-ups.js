// One conversation of many runs, each of which continues the one before.
import { createHost } from "../packages/host/dist/index.js";
import { firstPrompt } from "./work.js";

const expert = { key: "talker", instruction: "Talk." };

/** Gives the processor time, and how many messages the last request held. */
export async function converse({ size, file, model }) {
  let messages = 0;
  const doStream = (options) => {
    messages = options.prompt.filter(({ role }) => role !== "system").length;
    return model.doStream(options);
  };
  const host = await createHost({
    store: `sqlite:${file}`,
    // A window that holds the whole conversation, so that no summary hides its growth.
    models: { default: { model: { ...model, doStream }, contextWindow: 10_000_000 } },
  });

  const before = process.cpuUsage();
  let result = await (await host.runExpert(expert, firstPrompt)).result();
  for (let count = 0; count < size; count++) {
    result = await (await host.runExpert(expert, result.output, { continue: result.runId })).result();
  }
  const { user, system } = process.cpuUsage(before);
  await host.close();
  return { output: `${messages} messages`, ms: (user + system) / 1000 };
}
