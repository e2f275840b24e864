import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import SlowestFirst from "./scripts/slowest-first.ts";
import { compileCache } from "./tests/support/compile-cache.ts";

const conditions = ["@reins/source", "node"];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ["{apps,packages}/**/test/**/*.test.ts", "tests/**/*.test.ts"],
    reporters: ["default", "./scripts/totals-reporter.ts"],
    env: compileCache,
    server: {
      deps: {
        // Node loads the source itself, from its compile cache, in less than half the time that Vitest takes.
        external: [/\/(apps|packages)\/.+\/src\//],
        // `vi.mock` reaches only the modules that Vitest loads.
        inline: [/\/packages\/tools\/src\//],
      },
    },
    sequence: { sequencer: SlowestFirst },
    // Tests often wait for timers, the disk and the network, so it takes more workers than cores to keep the cores busy.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    // Many tests start real processes, and share two cores with each other.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
