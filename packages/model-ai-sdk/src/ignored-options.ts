import type { SharedV4Warning } from "@ai-sdk/provider";
import { isJsonObject, type JsonObject } from "@reins/core";
import { optionsKeyOf } from "./call-options.ts";
import { isCallSetting } from "./call-settings.ts";
import type { OutgoingRequest, Target } from "./target.ts";

// Finds the user's options that had no effect on a request. A provider package warns of a setting that the model
// does not support, but it strips an unknown key in silence, and not every package exports its list of keys. So the
// package is given a copy of its options that notes what is read: a key that it never read is one that it stripped.

type ProviderOptions = Record<string, JsonObject>;

export interface IgnoredOption {
  /** Tells this finding from others about the same model. */
  name: string;
  /** What the user is told. */
  notice: string;
}

export interface WatchedRequest {
  outgoing: OutgoingRequest;
  /** Call this once the request has been answered, with the warnings of the provider's package. */
  ignoredOptions(warnings: SharedV4Warning[]): IgnoredOption[];
}

/** `given` are the options as the user wrote them, without those that Reins adds. */
export function watchOptions(target: Target, outgoing: OutgoingRequest, given?: ProviderOptions): WatchedRequest {
  if (!given) return { outgoing, ignoredOptions: () => [] };

  const readPaths = new Set<string>();
  const providerOptions = notingReads(outgoing.options.providerOptions ?? {}, [], readPaths);
  return {
    outgoing: { ...outgoing, options: { ...outgoing.options, providerOptions } },
    ignoredOptions: (warnings) => [
      ...unreadOptions(target, given, readPaths),
      ...warnedOptions(target, given, warnings),
    ],
  };
}

/** A deep copy of `value` that adds the path of each property to `readPaths` when that property is read. */
function notingReads<Value>(value: Value, path: string[], readPaths: Set<string>): Value {
  if (typeof value !== "object" || value === null) return value;

  const copy = Array.isArray(value) ? [] : {};
  for (const [key, inner] of Object.entries(value)) {
    const innerPath = [...path, key];
    const innerCopy = notingReads(inner, innerPath, readPaths);
    Object.defineProperty(copy, key, {
      enumerable: true,
      configurable: true,
      get() {
        readPaths.add(JSON.stringify(innerPath));
        return innerCopy;
      },
      // The options of an application's own model may pass through middleware that changes them in place.
      set(replacement) {
        Object.defineProperty(copy, key, { value: replacement, writable: true });
      },
    });
  }
  return copy as Value;
}

function unreadOptions(target: Target, given: ProviderOptions, readPaths: Set<string>): IgnoredOption[] {
  const optionsKey = optionsKeyOf(target);
  const isOwn = (provider: string | undefined): boolean => provider === target.provider || provider === optionsKey;

  function wasUsed(path: string[]): boolean {
    const [provider, ...keys] = path;
    if (readPaths.has(JSON.stringify(path))) return true;
    if (!isOwn(provider)) return false;
    // What is under the host's name for the provider is sent under the package's name for it.
    return keys[0] === undefined || isCallSetting(keys[0]) || readPaths.has(JSON.stringify([optionsKey, ...keys]));
  }

  // Nothing under an unread key is read either, so only the outermost one is reported.
  const unread = pathsIn(given).filter((path) => !wasUsed(path) && (path.length === 1 || wasUsed(path.slice(0, -1))));
  return unread.map((path) => {
    const name = `options.${path.join(".")}`;
    const advice =
      path.length === 1
        ? `Its options go under options.${target.provider}.`
        : "Its provider package has no such option. Check the name, which is usually in camelCase.";
    return { name, notice: `${target.id} ignores ${name}. ${advice}` };
  });
}

/** Only warnings that name one of the user's keys count. The others concern what Reins itself chose to send. */
function warnedOptions(target: Target, given: ProviderOptions, warnings: SharedV4Warning[]): IgnoredOption[] {
  const givenKeys = new Set(pathsIn(given).flatMap((path) => path.slice(1)));
  return warnings.flatMap((warning) => {
    // A deprecated setting still takes effect.
    if (warning.type === "deprecated") return [];
    // Specification version 2 has `setting` where later ones have `feature`.
    const { feature, setting, message, details }: Record<string, string | undefined> = Object(warning);
    const words = (feature ?? setting ?? message ?? "").split(/\W+/);
    const key = words.findLast((word) => givenKeys.has(word));
    if (key === undefined) return [];

    const reason = details ?? message ?? "Its provider package does not support it for this model.";
    return [{ name: key, notice: `${target.id} does not take the option ${key} as it was given. ${reason}` }];
  });
}

/** The path of every key and list item in `value`, at any depth. */
function pathsIn(value: unknown): string[][] {
  if (!isJsonObject(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
}
