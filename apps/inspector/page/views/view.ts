import type { Answer, Approval } from "@reins/core";
import type { RunRecord } from "../data/record.ts";
import type { Item } from "../data/tree.ts";

/** What each tab of a run is given. */
export interface ViewProps {
  id: string;
  record: RunRecord;
  /** The run's working time so far. */
  now: number;
  live: boolean;
  selected: Item | undefined;
  onSelect(item: Item): void;
  linkTo(item: Item): string;
}

/** The part of a run's detail that its events do not tell. */
export interface RunFacts {
  /** A client drives it. */
  open?: boolean;
  keptAnswers?: (Answer & { approval: Approval })[];
}
