import { type ExecRequest, type ExecResult, type Problem, parseOptions, ReinsError, type Sandbox } from "@reins/core";
import { type Hold, hold, namedAsText, planLayout, protectedFinder, withScratch } from "@reins/sandbox-kit";
import { addForbiddenFolder, createArguments, type Mount, standInsFor, workspaceMounts } from "./arguments.ts";
import { runContainer } from "./container.ts";
import { type Abilities, abilitiesOf, type Engine, findEngine } from "./engine.ts";
import { type DockerOptions, optionsSchema } from "./options.ts";

const stepFolder = "/step";

/** Runs each command in a container of its own, on an image that the options name. */
export function dockerSandbox(options: DockerOptions = {}): Sandbox {
  const settings = parseOptions("sandbox", optionsSchema, options);
  const findProtected = protectedFinder();
  let known: Abilities | undefined;
  const abilities = async (engine: Engine): Promise<Abilities> => (known ??= await abilitiesOf(engine));

  async function exec(request: ExecRequest): Promise<ExecResult> {
    const { confinement, scratch } = request;
    const engine = findEngine(settings.command, confinement.workspace);
    const { rootless } = await abilities(engine);
    const run = (
      mounts: Mount[],
      cwd: string,
      clientFolder: string,
      within: Hold[],
      signal: AbortSignal,
    ): Promise<ExecResult> => {
      const args = createArguments(settings, request, { mounts, cwd, rootless });
      return runContainer(engine, { createArguments: args, within, clientFolder }, { ...request, signal });
    };
    if (scratch) {
      return withScratch(scratch, (source, temporary, held, overfull) => {
        const signal = AbortSignal.any([request.signal, overfull]);
        return run([{ source, target: stepFolder, writable: true }], stepFolder, temporary, [held], signal);
      });
    }
    const { workspace } = confinement;
    const layout = planLayout(confinement, namedAsText(await findProtected(confinement), workspace));
    const held = await hold(workspace, layout.placeholders);
    try {
      const { files: _, ...result } = await withScratch(standInsFor(layout), async (standIns, temporary, kept) => {
        await addForbiddenFolder(standIns);
        return run(workspaceMounts(workspace, layout, standIns), workspace, temporary, [held, kept], request.signal);
      });
      return result;
    } finally {
      await held.release();
    }
  }

  async function diagnose(): Promise<Problem[]> {
    const engine = findEngine(settings.command);
    const problems = (await abilities(engine)).unenforced.map(
      (limit): Problem => ({
        severity: "warning",
        message: `This container engine cannot limit ${limit}.`,
        hint: "Give it the cgroup controllers for memory, cpu and pids.",
      }),
    );
    for (const image of new Set([settings.image, ...Object.values(settings.images)])) {
      await engine.ask("image", "inspect", "--format", "{{.Id}}", image).catch(() => {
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
