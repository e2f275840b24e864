export { assertReplays } from "./assert-replays.ts";
export { crashSweep, type EffectLog, type SweepReport, type SweepSubject } from "./crash-sweep.ts";
export { type ModelServer, startModelServer } from "./model-server.ts";
export { runtimeSuite } from "./runtime-suite.ts";
export type { RuntimeSubject } from "./runtime-suite-stage.ts";
export type { Script, ScriptedReply, ScriptedRequest } from "./script.ts";
export { type ScriptedModel, scriptedModel } from "./scripted-model.ts";
export { type StoreSubject, storeSuite } from "./store-suite.ts";
