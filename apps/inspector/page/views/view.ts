import type { Answer, Approval, Wait } from "@reins/core";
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
  /** `undefined` clears the selection. */
  onSelect(item: Item | undefined): void;
  linkTo(item: Item): string;
}

/** What the API's description of a run adds to its events. */
export interface RunDetail {
  /** The run has no steps of its own: a client opened it, and makes its calls. */
  open?: boolean;
  waits?: Wait[];
  /** Answers that have been given, and that the run will act on when it is resumed. */
  keptAnswers?: (Answer & { approval: Approval })[];
}
