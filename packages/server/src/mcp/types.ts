import type { OpenRun, OpenRunOptions } from "@reins/host";

export interface McpOptions extends OpenRunOptions {
  /** Serves on 127.0.0.1 in place of standard input and output. By default the port is free and the token random. */
  http?: { port?: number; token?: string };
}

export interface McpService {
  /** The server lasts as long as this run is open, so `run.close()` stops it. */
  run: OpenRun;
  http?: { url: string; token: string };
  /** Resolves once the run has stopped and the server with it. */
  closed: Promise<void>;
}
