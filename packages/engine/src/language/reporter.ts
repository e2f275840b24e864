import { messageOf, ReinsError } from "@reins/core";
import type { FieldPath } from "./references.ts";

/** Takes the problems of one part of a manifest. A field's path starts at that part. */
export interface Reporter {
  error(field: FieldPath, message: string, hint?: string): void;
  warn(field: FieldPath, message: string, hint?: string): void;
}

/** Reports whatever `check` throws as an error in the field. */
export function reportThrown(field: FieldPath, check: () => unknown, report: Reporter): void {
  try {
    check();
  } catch (error) {
    report.error(field, messageOf(error), ReinsError.is(error) ? error.hint : undefined);
  }
}
