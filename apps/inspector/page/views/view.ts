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
}
