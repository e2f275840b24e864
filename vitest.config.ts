import { availableParallelism } from "node:os";
import { defaultExclude, defineConfig } from "vitest/config";
import SlowestFirst from "./scripts/slowest-first.ts";
import { compileCache } from "./tests/support/compile-cache.ts";

const conditions = ["@reins/source", "node"];

const allTests = ["{apps,packages}/**/test/**/*.test.ts", "tests/**/*.test.ts"];

/**
 * These get a process each: they mock modules, watch for a warning that a process gives once, trust certificates of
 * their own, or load Temporal's runtime. The others take turns in one worker, which loads and compiles the source once.
 */
const isolatedTests = [
  "packages/tools/test/web-proxy.test.ts",
  "packages/compute/temporal/test/*.test.ts",
  "tests/compute/{options,temporal*}.test.ts",
  "tests/triggers/killed.test.ts",
  "{tests/network,packages/egress/test,packages/http-kit/test}/*.test.ts",
  "tests/runtimes/certificates.test.ts",
];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    projects: [
      { extends: true, test: { name: "isolated", include: isolatedTests } },
      {
        extends: true,
        test: {
          name: "shared",
          include: allTests,
          exclude: [...defaultExclude, ...isolatedTests],
          isolate: false,
          setupFiles: ["tests/support/reset-worker.ts"],
        },
      },
    ],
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
    maxWorkers: Math.min(8, availableParallelism() + 2),
    // Many tests start real processes, and share two cores with each other.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
