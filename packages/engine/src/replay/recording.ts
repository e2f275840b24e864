import type { Json, Store } from "@reins/core";
import { isJsonObject, type JsonObject } from "@reins/core";
import type { ListedTool } from "../context/host-values.ts";
import { hydrate, readPages } from "../journal/codec.ts";
import { readDefinition } from "../journal/history.ts";
import { keys, toolListPrefix } from "../journal/keys.ts";
import { type Definition, parentKey } from "../journal/record.ts";
import { followedLabels } from "../journal/recorded-labels.ts";
import type { Entry } from "../journal/tree.ts";

/** What a journal holds at one key. Unlike an attempt's tree, it keeps the inside of finished steps. */
export interface Recorded {
  key: string;
  children: Map<string, Recorded>;
  intent?: Entry;
  result?: Entry;
}

/** A whole run in memory. */
export interface Recording {
  /** Where it was read from, with any runs that it continues. */
  store: Store;
  runId: string;
  definition: Definition;
  entries: Entry[];
  at(key: string): Recorded | undefined;
  /** Every tool that the host listed during the run, by name. */
  tools: Map<string, ListedTool>;
  blob(hash: string): Promise<Uint8Array | undefined>;
}

export async function readRecording(store: Store, runId: string): Promise<Recording> {
  const definition = await readDefinition(store, runId);
  const nodes = new Map<string, Recorded>([["", { key: "", children: new Map() }]]);
  const entries: Entry[] = [];
  const tools = new Map<string, ListedTool>();

  function nodeAt(key: string): Recorded {
    const known = nodes.get(key);
    if (known) return known;
    const node: Recorded = { key, children: new Map() };
    nodes.set(key, node);
    nodeAt(parentKey(key)).children.set(lastName(key), node);
    return node;
  }

  for await (const page of readPages(store, runId)) {
    for (const record of page) {
      const entry = Object.assign(await hydrate(store, runId, record), { position: entries.length });
      entries.push(entry);
      if (entry.role) nodeAt(entry.key)[entry.role] = entry;
      if (!lastName(entry.key).startsWith(toolListPrefix)) continue;
      for (const tool of recordedValue(nodeAt(entry.key)) as unknown as ListedTool[]) tools.set(tool.name, tool);
    }
  }
  return {
    store,
    runId,
    definition,
    entries,
    tools,
    at: (key) => nodes.get(key),
    blob: (hash) => store.blob(runId, hash),
  };
}

export function recordedValue(node: Recorded | undefined): Json | undefined {
  return node?.result?.body.type === "value" ? node.result.body.value : undefined;
}

/** The limits and folders of the run's latest attempt. */
export function lastSettings({ at }: Recording): JsonObject {
  const settings = recordedValue(childrenOf(at(""), keys.settings.prefix).at(-1));
  return isJsonObject(settings) ? settings : {};
}

/** Whether every attempt at the run followed labels. */
export function followsLabels({ at }: Recording): boolean {
  return childrenOf(at(""), keys.settings.prefix).every(followedLabels);
}

export function lastName(key: string): string {
  return key.slice(key.lastIndexOf("/") + 1);
}

/** The children whose names start with `prefix`, oldest first. */
export function childrenOf(node: Recorded | undefined, prefix: string): Recorded[] {
  return [...(node?.children ?? [])].flatMap(([name, child]) => (name.startsWith(prefix) ? [child] : []));
}
