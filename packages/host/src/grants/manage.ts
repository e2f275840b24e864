import { type Grant, ReinsError } from "@reins/core";
import type { Settings } from "../setup/settings.ts";
import { readGrants, removeGrant } from "./files.ts";

/** The project's grants or, given a `tenant`, those of its principals. */
export function listGrants(settings: Settings, tenant: string | undefined): Grant[] {
  return readGrants(settings).filter(({ principal }) => tenant === undefined || principal.tenant === tenant);
}

export function revokeGrant(settings: Settings, tenant: string | undefined, id: string): Grant {
  const grant = listGrants(settings, tenant).find((each) => each.id === id);
  if (!grant) {
    throw new ReinsError("GRANT_NOT_FOUND", `This project has no grant ${JSON.stringify(id)}.`, {
      hint: "`reins grants` lists those that it has.",
    });
  }
  removeGrant(settings, grant);
  return grant;
}
