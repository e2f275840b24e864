export { frame, readFrames, readRequests } from "./framing.ts";
export { type ClientMessage, protocolVersion, type WorkerMessage } from "./messages.ts";
export { type StartedWorker, supervisor, supervisorOptions } from "./supervisor.ts";
