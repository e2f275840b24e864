import { hash } from "node:crypto";
import type { ModelRequest, RepairLog } from "@reins/core";
import type { Refusal } from "../errors.ts";
import type { Outgoing, Target } from "../target.ts";
import type { Repair } from "./repair.ts";
import { repairs } from "./table.ts";

/** Finds a form of one request that the provider takes. */
export interface Repairer {
  /** The request to send now. */
  outgoing(): Outgoing;
  /** Whether there is another form to try. Each repair is tried once, so this ends. */
  refused(refusal: Refusal): boolean;
  /** Records the repairs that it took. None is recorded sooner, so a wrong guess does not last. */
  accepted(): void;
}

interface Applied {
  repair: Repair;
  subject: string;
}

export function createRepairer(
  target: Target,
  request: ModelRequest,
  build: (request: ModelRequest) => Outgoing,
  log: RepairLog,
): Repairer {
  const recorded = log.names().flatMap(parseName);
  const added: Applied[] = [];
  const tried = new Set<Repair>();
  const refusedForms = new Set<string>();
  let lastEvidence: string | undefined;

  function outgoingWith(applied: Applied[]): Outgoing {
    if (applied.length === 0) return build(request);
    // In the table's order, so that a resumed run sends what the first attempt would have.
    const ordered = applied.toSorted((a, b) => repairs.indexOf(a.repair) - repairs.indexOf(b.repair));
    const edited = ordered.reduce(
      (sofar, { repair, subject }) => repair.editRequest?.(sofar, subject) ?? sofar,
      request,
    );
    return ordered.reduce((sofar, { repair }) => repair.editOutgoing?.(sofar, target) ?? sofar, build(edited));
  }

  function formOf(applied: Applied[]): string {
    return hash("sha256", JSON.stringify(outgoingWith(applied)));
  }

  function nextRepair({ evidence, vague }: Refusal): Applied | undefined {
    const named = repairs.filter(({ refusal }) => refusal.test(evidence));
    const suspects = vague ? repairs.filter(({ suspect }) => suspect) : [];
    const inForce = [...recorded, ...added];
    for (const repair of [...named, ...suspects]) {
      if (tried.has(repair) || repair.families?.includes(target.family) === false) continue;
      const subject = repair.subject ? repair.subject(request, evidence) : "";
      if (subject === undefined) continue;
      if (!refusedForms.has(formOf([...inForce, { repair, subject }]))) return { repair, subject };
    }
    return undefined;
  }

  return {
    outgoing: () => outgoingWith([...recorded, ...added]),
    refused(refusal) {
      refusedForms.add(formOf([...recorded, ...added]));
      // The same refusal again shows that the last repair was beside the point.
      if (refusal.evidence === lastEvidence) added.pop();
      lastEvidence = refusal.evidence;
      const next = nextRepair(refusal);
      if (!next) return false;
      tried.add(next.repair);
      added.push(next);
      return true;
    },
    accepted() {
      for (const { repair, subject } of added) {
        log.add(`${repair.name}:${subject}`, `${target.id} ${repair.notice(subject)}`);
      }
    },
  };
}

function parseName(recorded: string): Applied[] {
  const colon = recorded.indexOf(":");
  const repair = repairs.find(({ name }) => name === recorded.slice(0, colon));
  return repair ? [{ repair, subject: recorded.slice(colon + 1) }] : [];
}
