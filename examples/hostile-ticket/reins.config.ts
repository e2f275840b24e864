import { actions } from "./actions.ts";
import { model } from "./scripted-model.ts";

export default { models: { default: model }, policy: "policy.yaml", actions };
