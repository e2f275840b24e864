import { isDeepStrictEqual } from "node:util";
import { type AgentPrincipal, type Json, messageOf, ReinsError, runIdSchema, type StoredRun } from "@reins/core";
import {
  type Attempt,
  type Definition,
  type OpenRunSession,
  openSession,
  type ResumeOptions,
  readDefinition,
  resumeRun,
  startRun,
} from "@reins/engine";
import { z } from "zod";
import type { OpenRun, OpenRunOptions } from "../api/open-run.ts";
import type { Run, RunResult } from "../api/run.ts";
import { checkRestrictions } from "../checks/restrictions.ts";
import { idempotencyPrefixOf, newRunId } from "../definitions/run-id.ts";
import { parseInput } from "../parse-input.ts";
import type { Parts } from "../setup/parts.ts";
import { withoutUndefined } from "../without-undefined.ts";

const optionsSchema = z.strictObject({
  runId: runIdSchema.optional(),
  name: z.string().min(1).max(200).optional(),
  inDoubt: z.enum(["retry", "skip", "fail"]).optional(),
});

interface HostRuns {
  lookUp(runId: string): Promise<StoredRun | undefined>;
  track(attempt: Attempt): Run;
  exempt(attempt: Attempt): void;
}

/** Starts or reopens a run that has no steps, and whose tool calls are made by the application or an MCP client. */
export async function openRun(
  parts: Parts,
  { lookUp, track, exempt }: HostRuns,
  { principal, ...given }: OpenRunOptions & { principal: AgentPrincipal },
): Promise<OpenRun> {
  const { services } = parts;
  const { runId, name = "open", inDoubt } = parseInput(optionsSchema, withoutUndefined(given));

  // Load these before the run is created, so that a bad configuration leaves no run behind.
  const [envelopes] = await Promise.all([services.calls.envelopes(principal), services.calls.isolate()]);
  await services.workspace.tools({ caller: { principal }, names: ["*"], connections: [], warn() {} });
  const warnings = await checkRestrictions(parts, { envelopes });

  const opened = Promise.withResolvers<OpenRunSession>();
  let opening: Promise<OpenRunSession> | undefined;
  const options: ResumeOptions = {
    inDoubt,
    async work(frame) {
      opening ??= openSession(frame, runId !== undefined);
      const session = await opening;
      opened.resolve(session);
      return session.served;
    },
  };

  const earlier = runId === undefined ? undefined : await lookUp(runId);
  if (earlier) checkCanReopen(earlier.id, await readDefinition(services.store, earlier.id), principal);
  const definition: Definition = {
    name,
    principal,
    open: true,
    experts: {},
    variables: {},
    idempotencyPrefix: idempotencyPrefixOf(runId, principal),
    manifest: { schemaVersion: "1.0", name, steps: [] },
  };
  const attempt = earlier
    ? await resumeRun(services, earlier, options)
    : await startRun(services, runId ?? newRunId(), definition, options);
  const run = track(attempt);
  // It is idle between calls, and may last for months.
  exempt(attempt);

  // The result comes first if the run ends before it can take calls.
  const session = await Promise.race([opened.promise, run.result()]);
  if ("status" in session) throw endedEarlyError(run.id, session);

  return {
    ...run,
    warnings,
    tools: session.tools.map(({ name, description, inputSchema, kind, irreversible }) => ({
      name,
      description,
      kind,
      irreversible,
      inputSchema: structuredClone(inputSchema),
    })),
    call: async (tool, input = {}) => session.call(String(tool), asJson(input)),
    close() {
      session.close();
      return run.result();
    },
  };
}

function endedEarlyError(runId: string, result: RunResult): ReinsError {
  if (result.status === "failed") {
    const { code, message, hint } = result.error;
    return new ReinsError(code, message, { hint });
  }
  if (result.status === "suspended" && result.reason === "quota") {
    return new ReinsError("QUOTA_FULL", result.message, { hint: "Open it when a run has ended." });
  }
  return new ReinsError("RUN_FINISHED", `Run ${runId} is ${result.status}, so it takes no calls.`, {
    hint: "Use another run id.",
  });
}

function checkCanReopen(id: string, earlier: Definition, principal: AgentPrincipal): void {
  const hint = "Use another run id.";
  if (!earlier.open) throw new ReinsError("RUN_EXISTS", `Run ${id} runs a manifest, so it takes no calls.`, { hint });
  if (isDeepStrictEqual(earlier.principal, asJson(principal))) return;
  throw new ReinsError("RUN_EXISTS", `Run ${id} was opened for another principal, or with another envelope.`, { hint });
}

/** Copies a value through JSON, so that the caller cannot change the arguments after they have been authorized. */
function asJson(value: unknown): Json {
  try {
    return JSON.parse(JSON.stringify(value));
  } catch (error) {
    throw new ReinsError("INVALID_INPUT", `The arguments are not JSON: ${messageOf(error).split("\n")[0]}`);
  }
}
