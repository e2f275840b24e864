// The scripted model with no library at all: what the benchmark itself adds to every subject's figures.
import { ask, atOnce, crowdSteps } from "./work.js";

export function many(job) {
  return atOnce(job, (model) => (input) => crowdSteps(input, (prompt) => ask(model, prompt)));
}
