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
  /** Whether there is another form to try. */
  refused(refusal: Refusal): boolean;
  /** Records the repairs that it took. None is recorded sooner, so a wrong guess does not last. */
  accepted(): void;
}

interface Applied {
  repair: Repair;
  subject: string;
}

/** A refusal costs no tokens, but it does take time and count against a rate limit. */
const mostForms = 30;
const mostPairs = 10;
/** After that the table's next, broader repair has its turn. */
const mostOfOneRepair = 3;

export function createRepairer(
  target: Target,
  request: ModelRequest,
  build: (request: ModelRequest) => Outgoing,
  log: RepairLog,
): Repairer {
  const recorded = log.names().flatMap(parseName);
  /** Repairs that a refusal has called for. */
  let named: Applied[] = [];
  /** Repairs that are being tried because a refusal gave no reason. */
  let guess: Applied[] = [];
  let guesses: Applied[][] | undefined;
  let lastNamed: Applied | undefined;
  let wasResent = false;
  const refusedForms = new Set<string>();
  const inForce = (): Applied[] => [...recorded, ...named, ...guess];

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

  /** Those of `candidates` that concern this request, and would make of it one that has not been refused yet. */
  function applicable(candidates: Repair[], evidence: string, beside: Applied[]): Applied[] {
    return candidates.flatMap((repair) => {
      const subject = subjectOf(repair, evidence);
      if (subject === undefined || repair.families?.includes(target.family) === false) return [];
      if (named.filter((applied) => applied.repair === repair).length >= mostOfOneRepair) return [];
      return refusedForms.has(formOf([...beside, { repair, subject }])) ? [] : [{ repair, subject }];
    });
  }

  function subjectOf(repair: Repair, evidence: string): string | undefined {
    return repair.subject ? repair.subject(request, evidence) : "";
  }

  function refused({ evidence, vague, mayPass }: Refusal): boolean {
    refusedForms.add(formOf(inForce()));
    if (refusedForms.size >= mostForms) return false;
    // The same complaint again shows that the last repair was beside the point.
    if (lastNamed?.repair.refusal.test(evidence) && subjectOf(lastNamed.repair, evidence) === lastNamed.subject) {
      named.pop();
    }
    lastNamed = undefined;

    const fitting = repairs.filter(({ refusal }) => refusal.test(evidence));
    const [next] = applicable(fitting, evidence, inForce());
    if (!next && vague) {
      const suspects = repairs.filter(({ suspect }) => suspect);
      guesses ??= smallestFirst(applicable(suspects, evidence, inForce()));
    }
    // One repair may cover another, so that a pair is no different from one of them alone.
    while (guesses?.[0] && refusedForms.has(formOf([...recorded, ...named, ...guesses[0]]))) guesses.shift();
    if (!next && !guesses?.length) return false;
    // Otherwise whatever was changed first would get the credit for a fault that had passed by itself.
    if (mayPass && !wasResent) {
      wasResent = true;
      return true;
    }
    if (next) {
      // A guess that has led to a clear refusal got past the vague one.
      named = [...named, ...guess, next];
      lastNamed = next;
      guesses = undefined;
    }
    guess = guesses?.shift() ?? [];
    return true;
  }

  return {
    outgoing: () => outgoingWith(inForce()),
    refused,
    accepted() {
      for (const { repair, subject } of [...named, ...guess]) {
        log.add(`${repair.name}:${subject}`, `${target.id} ${repair.notice(subject)}`);
      }
    },
  };
}

/** Each alone, then each pair, then all. */
function smallestFirst(suspects: Applied[]): Applied[][] {
  const singles = suspects.map((one) => [one]);
  const pairs = suspects.flatMap((one, index) => suspects.slice(index + 1).map((other) => [one, other]));
  return [...singles, ...pairs.slice(0, mostPairs), ...(suspects.length > 2 ? [suspects] : [])];
}

function parseName(recorded: string): Applied[] {
  const colon = recorded.indexOf(":");
  const repair = repairs.find(({ name }) => name === recorded.slice(0, colon));
  return repair ? [{ repair, subject: recorded.slice(colon + 1) }] : [];
}
