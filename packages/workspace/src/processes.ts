// Names a process in a file's name, so that what a killed one left behind can be told from what a live one is using.
import { hostname } from "node:os";
import { systemCodeOf } from "./errors.ts";

export function thisProcess(): string {
  return `${process.pid}@${hostname()}`;
}

/** A process on another machine may be. */
export function mayBeAlive(name: string): boolean {
  const [pid, host] = name.split("@");
  if (host !== hostname()) return true;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return systemCodeOf(error) === "EPERM";
  }
}
