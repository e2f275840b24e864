import type { ExecRequest } from "@reins/core";

/** How the code of a `code` step is run: the file that it is saved as, and the program that is given that file. */
export interface Interpreter {
  language: ExecRequest["language"];
  file: string;
  program: string;
}

const python: Interpreter = { language: "python", file: "main.py", program: "python3" };
const node: Interpreter = { language: "node", file: "main.js", program: "node" };
export const bash: Interpreter = { language: "bash", file: "main.sh", program: "bash" };
export const codeLanguages: Record<string, Interpreter> = { python, node, javascript: node, bash, sh: bash };

/** Whether a `code` step names the file of the run's variables, and the folder of its artifacts. */
export function codeReads({ code }: { code: string }): { variables: boolean; files: boolean } {
  return {
    variables: /AGENT_VARIABLES_FILE|variables\.json/.test(code),
    files: code.includes("AGENT_INPUT_DIRECTORY"),
  };
}
