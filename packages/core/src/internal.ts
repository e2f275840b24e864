// What Reins's own packages share. It is not part of the stable API.
export { withTimeLimit } from "./deadline.ts";
export { imageType } from "./image-type.ts";
export { parseObject } from "./parse-object.ts";
export { portlessHosts } from "./portless-hosts.ts";
export { type Memo, textMemo } from "./text-memo.ts";
