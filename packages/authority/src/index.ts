export { type Authority, type AuthoritySetup, createAuthority } from "./authority.ts";
export type { Call } from "./call.ts";
export { compileGlob, matchesGlob, mayMatchWithin, posixClasses } from "./glob.ts";
export { allowedBy, describeScope, findGrant, grantableScope, widenToPrefix } from "./grants.ts";
export { namesTool } from "./host-rules.ts";
export { inputsToJudge } from "./inputs.ts";
export { narrow } from "./narrow.ts";
export { alwaysReadOnly, type PathRules, pathRules } from "./path-rules.ts";
