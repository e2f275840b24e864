import type { Schema, SchemaDraft, ValidationResult } from "@cfworker/json-schema";
import { type Json, type JsonObject, ReinsError, withinTime } from "@reins/core";

type Library = typeof import("@cfworker/json-schema");

interface Prepared {
  text: string;
  hasCostlyKeyword: boolean;
  /** A copy that the library has annotated, and its parts by address. */
  resolved?: { schema: Schema; lookup: ReturnType<Library["dereference"]> };
}

/** Each `import()` resolves its name again, which takes longer than most checks. */
let loading: Promise<Library> | undefined;
const preparedSchemas = new WeakMap<JsonObject, Prepared>();
/** Without these, the work is at most the schema's length times the value's. */
const costlyKeyword = /"(pattern|patternProperties|format|uniqueItems|\$ref|\$recursiveRef)":/;
/** Below this product a check takes milliseconds at worst, and a time limit would cost more than the check. */
const maxUnwatchedWork = 2_000_000;
/** In a longer value, a list of every mistake could fill the memory. */
const longestFullyReported = 100_000;
const minTimeMs = 2000;
/** The check blocks the event loop, so this stays well within a lease. */
const maxTimeMs = 5000;

/** Validates in bounded time. Either the schema or the value may come from a server or a model. */
export async function applySchema(schema: JsonObject, value: Json): Promise<ValidationResult> {
  loading ??= import("@cfworker/json-schema");
  const library = await loading;
  const prepared = prepare(schema);
  const { length } = JSON.stringify(value);

  function validate(): ValidationResult {
    prepared.resolved ??= resolve(library, prepared.text);
    const stopsAtFirst = length > longestFullyReported;
    try {
      return library.validate(value, prepared.resolved.schema, draftOf(schema), prepared.resolved.lookup, stopsAtFirst);
    } catch (error) {
      throw error instanceof RangeError ? endless() : error;
    }
  }

  if (!prepared.hasCostlyKeyword && prepared.text.length * length <= maxUnwatchedWork) return validate();
  // A second more for each megabyte.
  const timeMs = Math.min(minTimeMs + Math.floor(length / 1000), maxTimeMs);
  const finished = withinTime(timeMs, validate);
  if (!finished) throw tooSlow();
  return finished.value;
}

function prepare(schema: JsonObject): Prepared {
  const known = preparedSchemas.get(schema);
  if (known) return known;
  const text = JSON.stringify(schema);
  const prepared = { text, hasCostlyKeyword: costlyKeyword.test(text) };
  preparedSchemas.set(schema, prepared);
  return prepared;
}

function resolve(library: Library, text: string): NonNullable<Prepared["resolved"]> {
  const schema: Schema = JSON.parse(text);
  return { schema, lookup: library.dereference(schema) };
}

function draftOf({ $schema }: JsonObject): SchemaDraft {
  if (String($schema).includes("draft-04")) return "4";
  return /draft-0[67]/.test(String($schema)) ? "7" : "2020-12";
}

function tooSlow(): ReinsError {
  return new ReinsError("SCHEMA_TOO_SLOW", "Checking the value against its JSON Schema takes too long.", {
    hint:
      "Simplify the schema, or shorten the value. The usual cause is a pattern with nested repetition: " +
      "write ^[\\w\\s]*$ for ^(\\w+\\s?)*$. Others are uniqueItems on a long list, and $refs that multiply.",
  });
}

function endless(): ReinsError {
  return new ReinsError("INVALID_SCHEMA", "Checking the value against its JSON Schema overflows the stack.", {
    hint: "Look for a $ref that leads back to itself without passing through properties or items.",
  });
}
