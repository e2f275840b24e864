import { hash } from "node:crypto";
import type { ModelRequest, RepairLog } from "@reins/core";
import type { Refusal } from "../errors.ts";
import type { OutgoingRequest, Target } from "../target.ts";
import type { Repair } from "./repair.ts";
import { repairs } from "./table.ts";

/** Finds a form of one request that the provider takes. */
export interface Repairer {
  /** The request to send now. */
  outgoing(): OutgoingRequest;
  /** Takes note that the last form was refused, and returns whether there is another to try. */
  onRefused(refusal: Refusal): boolean;
  /** Records the repairs of the form that was accepted. None is recorded sooner, so a wrong guess does not last. */
  onAccepted(): void;
}

interface AppliedRepair {
  repair: Repair;
  subject: string;
}

/** A refusal costs no tokens, but it does take time and count against a rate limit. */
const maxForms = 30;
const maxPairs = 10;
/** How often one repair is applied, to different subjects, before the table's next and broader repair is tried. */
const maxUsesOfOneRepair = 3;

export function createRepairer(
  target: Target,
  request: ModelRequest,
  build: (request: ModelRequest) => OutgoingRequest,
  log: RepairLog,
): Repairer {
  const recorded = log.names().flatMap(parseName);
  /** Repairs whose pattern matched a refusal. */
  let matched: AppliedRepair[] = [];
  /** Repairs that are being tried because a refusal gave no reason. */
  let guess: AppliedRepair[] = [];
  /** The sets of repairs that are left to try in that way. */
  let guesses: AppliedRepair[][] | undefined;
  let lastMatched: AppliedRepair | undefined;
  let wasResent = false;
  /** The digests of the requests that were refused. */
  const refusedForms = new Set<string>();
  const inForce = (): AppliedRepair[] => [...recorded, ...matched, ...guess];

  function outgoingWith(applied: AppliedRepair[]): OutgoingRequest {
    if (applied.length === 0) return build(request);
    // In the table's order, so that a resumed run sends what the first attempt would have.
    const ordered = applied.toSorted((a, b) => repairs.indexOf(a.repair) - repairs.indexOf(b.repair));
    const edited = ordered.reduce(
      (current, { repair, subject }) => repair.editRequest?.(current, subject) ?? current,
      request,
    );
    return ordered.reduce((current, { repair }) => repair.editOutgoing?.(current, target) ?? current, build(edited));
  }

  /** A digest of the request as it is with these repairs. */
  function formDigest(applied: AppliedRepair[]): string {
    return hash("sha256", JSON.stringify(outgoingWith(applied)));
  }

  /** The candidates that concern this request and, added to `beside`, give a form that has not been refused yet. */
  function applicable(candidates: Repair[], evidence: string, beside: AppliedRepair[]): AppliedRepair[] {
    return candidates.flatMap((repair) => {
      const subject = subjectOf(repair, evidence);
      if (subject === undefined || repair.families?.includes(target.family) === false) return [];
      if (matched.filter((applied) => applied.repair === repair).length >= maxUsesOfOneRepair) return [];
      return refusedForms.has(formDigest([...beside, { repair, subject }])) ? [] : [{ repair, subject }];
    });
  }

  function subjectOf(repair: Repair, evidence: string): string | undefined {
    return repair.subject ? repair.subject(request, evidence) : "";
  }

  function onRefused({ evidence, vague, mayBeTemporary }: Refusal): boolean {
    refusedForms.add(formDigest(inForce()));
    if (refusedForms.size >= maxForms) return false;

    // The same refusal again shows that the last repair did not help, so it is taken back.
    if (lastMatched?.repair.refusal.test(evidence) && subjectOf(lastMatched.repair, evidence) === lastMatched.subject) {
      matched.pop();
    }
    lastMatched = undefined;

    const fitting = repairs.filter(({ refusal }) => refusal.test(evidence));
    const [next] = applicable(fitting, evidence, inForce());
    if (!next && vague) {
      const candidates = repairs.filter(({ tryWhenVague }) => tryWhenVague);
      guesses ??= smallestFirst(applicable(candidates, evidence, inForce()));
    }
    // One repair may cover another, so that a pair is no different from one of them alone.
    while (guesses?.[0] && refusedForms.has(formDigest([...recorded, ...matched, ...guesses[0]]))) guesses.shift();
    if (!next && !guesses?.length) return false;

    // Send the same request once more first. Otherwise a repair would get the credit for a fault that passed by itself.
    if (mayBeTemporary && !wasResent) {
      wasResent = true;
      return true;
    }

    if (next) {
      // If a guess turned a vague refusal into a clear one, the guess helped, so it stays.
      matched = [...matched, ...guess, next];
      lastMatched = next;
      guesses = undefined;
    }
    guess = guesses?.shift() ?? [];
    return true;
  }

  return {
    outgoing: () => outgoingWith(inForce()),
    onRefused,
    onAccepted() {
      for (const { repair, subject } of [...matched, ...guess]) {
        log.add(`${repair.name}:${subject}`, `${target.id} ${repair.notice(subject)}`);
      }
    },
  };
}

/** The sets of repairs to try: each alone, then each pair, then all together. */
function smallestFirst(candidates: AppliedRepair[]): AppliedRepair[][] {
  const singles = candidates.map((one) => [one]);
  const pairs = candidates.flatMap((one, index) => candidates.slice(index + 1).map((other) => [one, other]));
  const all = candidates.length > 2 ? [candidates] : [];
  return [...singles, ...pairs.slice(0, maxPairs), ...all];
}

function parseName(recorded: string): AppliedRepair[] {
  const colon = recorded.indexOf(":");
  const repair = repairs.find(({ name }) => name === recorded.slice(0, colon));
  return repair ? [{ repair, subject: recorded.slice(colon + 1) }] : [];
}
