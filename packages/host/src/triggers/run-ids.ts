// A firing's run id comes from its time or its delivery, so the store refuses a second run for it. Each trigger's salt
// is part of it, so that no other tenant can work out an id and take it first.
import { createHmac } from "node:crypto";

function digest(salt: string, identity: string | Uint8Array, length: number): string {
  return createHmac("sha256", salt).update(identity).digest("hex").slice(0, length);
}

export function scheduledRunId(trigger: string, salt: string, time: number): string {
  const stamp = new Date(time).toISOString().replace(/[-:]|\.\d+/g, "");
  return `${trigger}.${stamp}-${digest(salt, stamp, 12)}`;
}

export function deliveredRunId(trigger: string, salt: string, delivery: string | Uint8Array): string {
  return `${trigger}.hook-${digest(salt, delivery, 24)}`;
}

export function isDeliveredRunId(id: string): boolean {
  return /\.hook-[0-9a-f]{24}$/.test(id);
}

export function isTriggeredRunId(id: string): boolean {
  return isDeliveredRunId(id) || /\.\d{8}T\d{6}Z-[0-9a-f]{12}$/.test(id);
}
