import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ReinsError } from "@reins/core";
import { expertCatalog } from "../definitions/experts.ts";
import type { Settings } from "../setup/settings.ts";
import { coder } from "./expert.ts";

/** With no `tools` and no `runtime`, a Markdown agent asks for every tool and works on every runtime. */
const markdown = `---
name: ${coder.key}
description: ${coder.description}
---

${coder.instruction}
`;

/** Writes the built-in Expert of this key where the project's Experts are found, and gives the file's path. */
export async function copyExpert(settings: Settings, key: string): Promise<string> {
  if (key !== coder.key) {
    throw new ReinsError("INVALID_INPUT", `There is no built-in Expert "${key}".`, {
      hint: `The only one is "${coder.key}".`,
    });
  }

  const { experts } = await expertCatalog(settings);
  const own = experts.find((expert) => expert.key === key);
  if (own) throw alreadyThere(`The project has its own "${key}", in ${own.file ?? "the host's code"}.`);

  const file = join(settings.baseDir, ".claude", "agents", `${key}.md`);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, markdown, { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EEXIST" ? alreadyThere(`${file} already exists.`) : error;
  });
  return file;
}

function alreadyThere(message: string): ReinsError {
  return new ReinsError("INVALID_INPUT", message, { hint: "Edit that, or remove it to start again." });
}
