import { hostConfigSchema, type JsonObject, jsonObjectSchema, type Policy, policySchema } from "@reins/core";
import { isClearIdeasConfig, translateClearIdeasConfig } from "./clear-ideas-config.ts";
import { isModule, loadModule } from "./module.ts";
import { check } from "./schema.ts";
import { failedSource, type Loaded, loadWith, toLoaded } from "./source.ts";

export function loadPolicy(file: string): Promise<Loaded<Policy>> {
  return loadWith(file, (data) => check(policySchema, data));
}

export function loadVariables(file: string): Promise<Loaded<JsonObject>> {
  return loadWith(file, (data) => check(jsonObjectSchema, data), { isAllData: true });
}

/** A data file gives a checked `HostConfig`. A module's default export is not checked, since it holds adapters. */
export async function loadConfig(file: string): Promise<Loaded<unknown>> {
  if (isModule(file)) {
    try {
      const value = await loadModule(file);
      return { file, value, problems: [], locate: (problem) => ({ file, ...problem }) };
    } catch (cause) {
      return toLoaded(failedSource(file, cause), undefined);
    }
  }
  // Every key is optional, so a file with all of them commented out is valid.
  return loadWith(
    file,
    (data) => (isClearIdeasConfig(data) ? translateClearIdeasConfig(data) : check(hostConfigSchema, data)),
    { whenEmpty: {} },
  );
}
