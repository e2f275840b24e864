import { type ExecRequest, type ExecResult, type Problem, parseOptions, ReinsError, type Sandbox } from "@reins/core";
import {
  type Cleanup,
  holdPlaceholders,
  planLayout,
  protectedFinder,
  widenToUtf8Paths,
  withScratch,
} from "@reins/sandbox-kit";
import { addForbiddenFolder, createArguments, type Mount, maskFiles, workspaceMounts } from "./arguments.ts";
import { runContainer } from "./container.ts";
import { detectFeatures, type Engine, type EngineFeatures, findEngine } from "./engine.ts";
import { type DockerOptions, optionsSchema } from "./options.ts";

const stepFolder = "/step";

/** Runs each command in a container of its own, on an image that the options name. */
export function dockerSandbox(options: DockerOptions = {}): Sandbox {
  const settings = parseOptions("sandbox", optionsSchema, options);
  const findProtected = protectedFinder();
  let cachedFeatures: EngineFeatures | undefined;

  async function featuresOf(engine: Engine): Promise<EngineFeatures> {
    cachedFeatures ??= await detectFeatures(engine);
    return cachedFeatures;
  }

  async function exec(request: ExecRequest): Promise<ExecResult> {
    const { confinement, scratch } = request;
    const engine = findEngine(settings.command, confinement.workspace);
    const { rootless } = await featuresOf(engine);
    const run = (
      mounts: Mount[],
      cwd: string,
      clientFolder: string,
      mountCleanups: Cleanup[],
      signal: AbortSignal,
    ): Promise<ExecResult> => {
      const args = createArguments(settings, request, { mounts, cwd, rootless });
      return runContainer(engine, { createArguments: args, mountCleanups, clientFolder }, { ...request, signal });
    };

    if (scratch) {
      return withScratch(scratch, (source, temporary, scratchCleanup, overfull) => {
        const mounts = [{ source, target: stepFolder, writable: true }];
        const signal = AbortSignal.any([request.signal, overfull]);
        return run(mounts, stepFolder, temporary, [scratchCleanup], signal);
      });
    }

    const { workspace } = confinement;
    const matches = widenToUtf8Paths(await findProtected(confinement), workspace);
    const layout = planLayout(confinement, matches);
    const placeholderCleanup = await holdPlaceholders(workspace, layout.placeholders);
    try {
      const { files: _, ...result } = await withScratch(maskFiles(layout), async (masks, temporary, masksCleanup) => {
        await addForbiddenFolder(masks);
        const mounts = workspaceMounts(workspace, layout, masks);
        return run(mounts, workspace, temporary, [placeholderCleanup, masksCleanup], request.signal);
      });
      return result;
    } finally {
      await placeholderCleanup.release();
    }
  }

  async function diagnose(): Promise<Problem[]> {
    const engine = findEngine(settings.command);
    const { unenforced } = await featuresOf(engine);
    const problems = unenforced.map(
      (limit): Problem => ({
        severity: "warning",
        message: `This container engine cannot limit ${limit}.`,
        hint: "Give it the cgroup controllers for memory, cpu and pids.",
      }),
    );
    for (const image of new Set([settings.image, ...Object.values(settings.images)])) {
      await engine.run("image", "inspect", "--format", "{{.Id}}", image).catch(() => {
        const setting = image === settings.image ? "sandbox.image" : "sandbox.images";
        const hint = `Run \`${settings.command} pull ${image}\`, or name another in \`${setting}\`.`;
        problems.push({ severity: "error", message: `The image ${image} is not on this machine.`, hint });
      });
    }
    return problems;
  }

  return {
    name: "docker",
    exec,
    check: () =>
      diagnose().catch((error) => {
        if (!ReinsError.is(error)) throw error;
        return [{ severity: "error", message: error.message, hint: error.hint }];
      }),
  };
}
