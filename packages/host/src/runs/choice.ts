// Where the operator has asked for a run to be.
import { withoutUndefined } from "../without-undefined.ts";

export type Choice = { runtime?: string; model?: string };

/** The last choice holds. A model is named for one runtime, so it does not follow to another. */
export function choiceAfter(choices: Choice[]): Choice {
  let choice: Choice = {};
  for (const { runtime = choice.runtime, model } of choices) {
    const staysOnRuntime = (runtime ?? "native") === (choice.runtime ?? "native");
    choice = { runtime, model: model ?? (staysOnRuntime ? choice.model : undefined) };
  }
  return withoutUndefined(choice);
}
