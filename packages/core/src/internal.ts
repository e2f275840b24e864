// What Reins's own packages share. It is not part of the stable API.
export { type Memo, textMemo } from "./text-memo.ts";
