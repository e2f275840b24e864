// The instructions that the host adds to a task: the configuration's own, and those of the workspace's files.
import type { Confinement } from "@reins/core";
import { coderKey, type FolderRequest, type InstructionsRequest, type Services, type Workspace } from "@reins/engine";
import type { Reader } from "../conventions/instruction-files.ts";
import { lazy } from "./lazy.ts";
import type { Settings } from "./settings.ts";

// Each `import()` resolves its name again, and these are needed for every task.
const loadFiles = lazy(() => import("../conventions/files.ts"));
const loadInstructionFiles = lazy(() => import("../conventions/instruction-files.ts"));
const loadCoderInstructions = lazy(() => import("../conventions/coder-instructions.ts"));

export function createInstructions(
  { options, config }: Settings,
  confinement: () => Promise<Confinement>,
  secretsFor: Services["secretsFor"],
): Pick<Workspace, "instructions" | "folderInstructions"> {
  const readsFiles = config.conventions !== false;

  async function readerFor(request: InstructionsRequest | FolderRequest): Promise<Reader> {
    const { principal, permissions, reading, warn } = request;
    const { workspaceFiles } = await loadFiles();
    return { files: workspaceFiles(await confinement(), permissions, reading), secrets: secretsFor(principal), warn };
  }

  async function fromProject(request: InstructionsRequest): Promise<string[]> {
    if (!readsFiles) return [];
    const { plainInstructions } = await loadInstructionFiles();
    const { coderInstructions } = await loadCoderInstructions();
    const read = request.expert === coderKey ? coderInstructions : plainInstructions;
    return read(await readerFor(request));
  }

  return {
    async instructions(request) {
      const { principal, stepId, expert, project } = request;
      const task = { principal, stepId, expert };
      const own = typeof options.instructions === "function" ? await options.instructions(task) : options.instructions;
      return [own, ...(project ? await fromProject(request) : [])].filter((text) => text !== undefined);
    },
    async folderInstructions(request) {
      if (!readsFiles) return [];
      const { folderInstructions } = await loadInstructionFiles();
      return folderInstructions(await readerFor(request), request);
    },
  };
}
