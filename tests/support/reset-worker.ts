import { afterAll, vi } from "vitest";

// Runs before each test file that shares its worker, so that the next one starts as if it were the first.
const environment = { ...process.env };

// A support module that registers hooks, or starts something as it loads, must do so for each file.
vi.resetModules();

afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
});
