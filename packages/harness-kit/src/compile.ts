export {
  commandPrefixes,
  type Field,
  field,
  inTheWay,
  type PathGlob,
  pathGlobs,
} from "./policy-terms.ts";
export { type Edit, type Format, generatedFile, type Merged, mergeSettings, type Read } from "./settings.ts";
export { json, jsonWithComments } from "./settings-json.ts";
