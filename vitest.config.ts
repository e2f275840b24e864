import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const conditions = ["@reins/source", "node"];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ["{apps,packages}/**/test/**/*.test.ts", "tests/**/*.test.ts"],
    reporters: ["default", "./scripts/totals-reporter.ts"],
    // Most tests wait on other processes, so even two cores keep two workers busy.
    maxWorkers: Math.min(8, Math.max(2, availableParallelism() - 1)),
    // Many tests start real processes, and share two cores with each other.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
