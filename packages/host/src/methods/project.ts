// The host's methods for the project itself: its definitions, policy, quotas and sign-ins.
import { ReinsError } from "@reins/core";
import { worksOn } from "@reins/engine";
import type { Host } from "../api/host.ts";
import { copyExpert } from "../coder/copy.ts";
import { expertCatalog } from "../definitions/experts.ts";
import { plan } from "../definitions/plan.ts";
import { validate } from "../definitions/validate.ts";
import { refuseIgnoredRestrictions, refuseUnknownOptions } from "../method-options.ts";
import { sdkOf } from "../operator/sdk.ts";
import { parseRuntimeName } from "../setup/runtimes.ts";
import type { HostView } from "./view.ts";

type Methods = Pick<
  Host,
  | "quotas"
  | "login"
  | "logout"
  | "validate"
  | "plan"
  | "experts"
  | "commands"
  | "copyExpert"
  | "checkPolicy"
  | "suggestPolicy"
  | "compilePolicy"
  | "sdk"
  | "doctor"
  | "actions"
>;

export function projectMethods(view: HostView): Methods {
  const { parts, tenant, find, principalOf } = view;
  const { settings } = parts;

  return {
    async quotas(options?: unknown) {
      refuseUnknownOptions("quotas", options, []);
      return parts.quotas.usage(tenant);
    },

    async login(connection, options) {
      refuseUnknownOptions("login", options, ["open", "principal", "signal"]);
      const { login } = await import("../logins/methods.ts");
      return login(parts, connection, principalOf(options?.principal), options);
    },

    async logout(connection, options) {
      refuseUnknownOptions("logout", options, ["principal"]);
      const { logout } = await import("../logins/methods.ts");
      return logout(parts, connection, principalOf(options?.principal));
    },

    validate: (file) => validate(parts, file),

    plan: (manifest, options) => plan(parts, manifest, options),

    async experts(filter) {
      refuseUnknownOptions("experts", filter, ["runtime"]);
      const runtime = filter?.runtime === undefined ? undefined : parseRuntimeName(filter.runtime);
      const { experts, problems } = await expertCatalog(settings);
      return {
        experts: experts.filter((expert) => runtime === undefined || worksOn(expert, runtime)),
        warnings: problems,
      };
    },

    async commands(options?: unknown) {
      refuseUnknownOptions("commands", options, []);
      const { listCommands } = await import("../conventions/slash-command.ts");
      return listCommands(parts);
    },

    copyExpert: async (key) => ({ file: await copyExpert(settings, key) }),

    async checkPolicy(tool, input, principal, labels) {
      const { checkPolicy } = await import("../operator/check-policy.ts");
      return checkPolicy(parts, tool, input, principalOf(principal), labels);
    },

    async suggestPolicy(runIds = []) {
      if (!Array.isArray(runIds)) throw new ReinsError("INVALID_INPUT", "suggestPolicy takes a list of run ids.");
      const runs = await Promise.all(runIds.map(find));
      const named = runs.map(({ id }) => id);
      const { suggestPolicy } = await import("../suggest/suggest.ts");
      return suggestPolicy(parts, tenant, named);
    },

    async compilePolicy(target, options) {
      refuseIgnoredRestrictions("compilePolicy", options, ["out", "check"]);
      const { compilePolicy } = await import("../operator/compile-policy.ts");
      return compilePolicy(parts, target, options);
    },

    sdk: async (principal) => sdkOf(parts, principalOf(principal)),

    async doctor(options) {
      const { doctor } = await import("../operator/doctor.ts");
      return doctor(parts, principalOf(), options);
    },

    async actions() {
      const tools = [...(await parts.toolbox.actions()), ...(await parts.agents.knownTools())];
      return tools.map(({ id, name }) => ({ id, name }));
    },
  };
}
