// Where each run stands in its conversation. A page asks this of every run in a list, again and again.
import type { Store, StoredRun } from "@reins/core";
import { type Definition, findEarlierRun, readDefinition } from "@reins/engine";
import type { RunOrigin } from "../api/summary.ts";
import { withoutUndefined } from "../without-undefined.ts";

const maxQuestionLength = 200;
const maxCached = 10_000;

/** A definition never changes, and with its attachments it may be megabytes long. */
const caches = new WeakMap<Store, Map<string, RunOrigin>>();

/** What an Expert was asked. A manifest has no question. */
export function askedIn({ manifest, variables, comparison }: Definition): string | undefined {
  const [step, ...more] = manifest.steps;
  // A comparison's check is a second step.
  const isAlone = more.length === 0 || comparison !== undefined;
  const isQuestion = isAlone && step?.type === "prompt" && step.prompt === "{{ query }}";
  return isQuestion && typeof variables.query === "string" ? variables.query : undefined;
}

function keyOf({ runId, createdAt }: { runId: string; createdAt: number }, tenant: string | undefined): string {
  return JSON.stringify([tenant, runId, createdAt]);
}

export async function originOf(store: Store, run: StoredRun): Promise<RunOrigin> {
  const cache = caches.get(store) ?? new Map<string, RunOrigin>();
  caches.set(store, cache);
  const known = cache.get(keyOf({ runId: run.id, createdAt: run.createdAt }, run.tenant));
  if (known) return known;

  // From this run back to the first, or to one whose origin is known.
  const unknown = new Map<string, RunOrigin>();
  let before: RunOrigin | undefined;
  let link = { run, definition: await readDefinition(store, run.id) };
  for (;;) {
    unknown.set(keyOf({ runId: link.run.id, createdAt: link.run.createdAt }, run.tenant), asIfFirst(link));
    const { continues, principal } = link.definition;
    if (!continues) break;
    const earlierKey = keyOf(continues, run.tenant);
    before = cache.get(earlierKey);
    if (before || unknown.has(earlierKey)) break;
    link = await findEarlierRun(store, continues, principal);
  }

  for (const [key, own] of [...unknown].reverse()) {
    before = before ? { ...own, conversation: before.conversation, turn: before.turn + 1 } : own;
    cache.set(key, before);
    const [oldest = ""] = cache.keys();
    if (cache.size > maxCached) cache.delete(oldest);
  }
  return before as RunOrigin;
}

function asIfFirst({ run, definition }: { run: StoredRun; definition: Definition }): RunOrigin {
  const asked = askedIn(definition);
  // A slice would keep the whole of a long question in memory.
  const question = asked && Buffer.from(asked.slice(0, maxQuestionLength)).toString();
  return {
    conversation: { id: run.id, ...(question && { title: question }) },
    turn: 1,
    ...withoutUndefined({
      question,
      continues: definition.continues?.runId,
      comparison: definition.comparison?.id,
      runtime: definition.runtime,
    }),
  };
}
