// Guesses which variables and settings hold credentials, so that their values can be redacted.

/** Matches at the end of a word in the name: `PGPASSWORD`, but not `TOKENIZERS_PARALLELISM`. */
const credentialEnding = /(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|COOKIE)S?\d*(?:_|$)/;
/** Matches only a whole word in the name: `GIT_AUTH`, but not `GIT_AUTHOR_NAME`. */
const credentialWord = /(?:^|_)(?:PAT|PASS|PWD|O?AUTH|AUTHORI[SZ]ATION|AUTHENTICATION|JWT|BEARER|DSN)\d*(?:_|$)/;
const credentialKey =
  /(?:API|APP|ACCESS|ADMIN|AUTH|SECRET|PRIVATE|MASTER|SIGNING|ENCRYPTION|LICEN[CS]E|SESSION|SUBSCRIPTION)_?KEY/;
/** Projects, caches and tables have keys too, so for any other `KEY` the value decides. */
const anyKey = /KEYS?\d*(?:_|$)/;
/** A value that is no secret, such as `PLATFORM` or `created_at`. */
const plainWords = /^(?:[A-Z]{1,14}|[A-Z]?[a-z]{1,14})(?:[-_. ](?:[A-Z]{1,14}|[A-Z]?[a-z]{1,14}))?$/;
/** A name that says where a credential is or how it is used, such as `TOKEN_FILE`. Its value is no secret. */
const aboutCredential = /^PWD$|_(?:FILE|PATH|DIR|SOCK|HOST|NAME|USER|USERNAME|TYPE|MODE|METHOD)$|(?<!SECRET)_UR[LI]$/;
/** How the tokens of well-known services start. */
const credentialShape = /^(?:sk-|[sr]k_live_|gh[opsur]_|github_pat_|glpat-|xox[abps]-|npm_|hf_|AIza|eyJ)[\w.-]{16,}$/;
/** A value that is a path. A key in Base64 may start with a slash too, but has a long run of letters and digits. */
const filePath = /^[.~]*\/(?!.*[A-Za-z\d+]{20})[^+=]*$/;

/** Whether a variable, a header or a setting of this name holds a credential. */
export function isCredential(name: string, value: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/\W/g, "_")
    .toUpperCase();

  // A password may look like anything, a path included.
  if (words.endsWith("PASSWORD")) return true;
  if (aboutCredential.test(words) || filePath.test(value)) return false;
  if (credentialEnding.test(words) || credentialWord.test(words) || credentialKey.test(words)) return true;
  return anyKey.test(words) && !plainWords.test(value);
}

/** The parts of a value that are credentials, going by its name and its shape. */
export function credentialsIn(name: string, value: string): string[] {
  const bare = value.replace(/^(Bearer|Basic) /i, "");
  const found = isCredential(name, value) || credentialShape.test(bare) ? [bare] : [];

  const url = value.includes("://") ? URL.parse(value) : null;
  if (url?.password) found.push(url.password);
  if (url && credentialShape.test(url.username)) found.push(url.username);
  return found;
}
