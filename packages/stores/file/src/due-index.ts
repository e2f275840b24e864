import { randomUUID } from "node:crypto";
import { rm, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { failedWith, isAbandoned, makeFolder, namesIn, syncFolder, writeDurably } from "./folders.ts";
import type { Journal } from "./journal.ts";

// A run with a due time has a marker: an empty file, `<hour>/<time>.<entry>.<random>.<the run's folder>`. It is on disk
// before the journal's entry that names it, and counts only while that is the latest entry to name one. So a crash can
// leave a marker too many, but never one too few.

const hourMs = 60 * 60 * 1000;

export interface Marker {
  name: string;
  time: number;
  /** The number of the entry that it was made for. */
  entry: number;
  /** The name of the run's folder. */
  folder: string;
}

export function parseMarker(name: string): Marker {
  const [time, entry, , folder = ""] = basename(name).split(".");
  return { name, time: Number(time), entry: Number(entry), folder };
}

/** Gives the marker's name. `time` is a whole number. */
export async function addMarker(index: string, folder: string, entry: number, time: number): Promise<string> {
  const name = `${Math.floor(time / hourMs)}/${time}.${entry}.${randomUUID().slice(0, 8)}.${basename(folder)}`;
  const file = join(index, name);
  for (;;) {
    try {
      await makeFolder(dirname(file));
      await writeDurably(file, new Uint8Array());
      await syncFolder(dirname(file));
      return name;
    } catch (error) {
      // Another process has just removed the hour's folder as empty.
      if (!failedWith(error, "ENOENT")) throw error;
    }
  }
}

/** A marker that cannot be removed does no harm. */
export async function removeMarker(index: string, name: string): Promise<void> {
  const file = join(index, name);
  await rm(file, { force: true }).catch(() => {});
  // The folder of the runs that are due at once is in constant use.
  if (parseMarker(name).time >= hourMs) await rmdir(dirname(file)).catch(() => {});
}

/** Earliest first. */
export function markersUntil(index: string, now: number): Marker[] {
  return namesIn(index)
    .filter((hour) => Number(hour) * hourMs <= now)
    .flatMap((hour) => namesIn(join(index, hour)).map((name) => parseMarker(`${hour}/${name}`)))
    .filter(({ time }) => time <= now)
    .sort((a, b) => a.time - b.time);
}

/** Whether no entry names the marker, and none ever will. */
export function isStale(index: string, marker: Marker, journal: Journal | undefined): boolean {
  // A run's first marker is older than its folder.
  if (!journal || journal.removed) return marker.entry > 0 || isAbandoned(join(index, marker.name));
  return journal.entries > marker.entry && journal.marker !== marker.name;
}
