// Lets one process at a time do something, such as an undo. Each contender leaves a file, and goes ahead only if it
// then sees no other. Nobody ever takes over another's file, so one that a dead process left is safe to remove.
import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ReinsError } from "@reins/core";
import { isKnownDead, newClaim } from "@reins/engine";

const maxWaitMs = 120_000;
/** A holder on another machine, or in another container, counts as dead once its file is this old. */
const expiryMs = 60_000;

export async function withLock<Value>(
  folder: string,
  work: () => Promise<Value>,
  whenBusy = "Another undo or apply is still changing this project's files.",
): Promise<Value> {
  const file = join(folder, randomUUID());
  let renewal: NodeJS.Timeout | undefined;
  try {
    await acquire(folder, file, whenBusy);
    renewal = setInterval(() => utimes(file, new Date(), new Date()).catch(() => {}), expiryMs / 10);
    return await work();
  } finally {
    clearInterval(renewal);
    await rm(file, { force: true });
  }
}

async function acquire(folder: string, file: string, whenBusy: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const deadline = Date.now() + maxWaitMs;
  while (Date.now() < deadline) {
    await writeFile(file, newClaim(expiryMs).holder);
    const others = (await readdir(folder)).map((name) => join(folder, name)).filter((path) => path !== file);
    const stillHeld = await Promise.all(others.map(isStillHeld));
    if (!stillHeld.includes(true)) return;

    await rm(file);
    await sleep(20 + Math.random() * 100);
  }
  throw new ReinsError("RUN_BUSY", whenBusy, {
    hint: "Try again when it has ended.",
  });
}

async function isStillHeld(file: string): Promise<boolean> {
  try {
    const { mtimeMs } = await stat(file);
    if (Date.now() - mtimeMs < expiryMs && !isKnownDead(await readFile(file, "utf8"))) return true;
    await rm(file);
    return false;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}
