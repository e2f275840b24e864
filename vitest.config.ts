import { availableParallelism } from "node:os";
import { defaultExclude, defineConfig } from "vitest/config";
import SlowestFirst from "./scripts/slowest-first.ts";
import { compileCache } from "./tests/support/compile-cache.ts";

const conditions = ["@reins/source", "node"];

const allTests = ["{apps,packages}/**/test/**/*.test.ts", "tests/**/*.test.ts"];

/**
 * These take turns in one worker, which loads and compiles the source once for all of them. A file that uses
 * `vi.mock`, or needs a process in which nothing has run yet, must be in another folder.
 */
const sharingTests = [
  "packages/{acp,authority,compute-kit,condition-jexl,core,engine,formats,harness-kit,host,http-kit}/test/*.test.ts",
  "packages/{modal-kit,model-ai-sdk,otlp,runtimes/*,sandbox-kit,server,stores/memory,testkit}/test/*.test.ts",
  "tests/{conversation,engine,governed,quotas,time}/*.test.ts",
];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    projects: [
      { extends: true, test: { name: "isolated", include: allTests, exclude: [...defaultExclude, ...sharingTests] } },
      {
        extends: true,
        test: { name: "shared", include: sharingTests, isolate: false, setupFiles: ["tests/support/reset-worker.ts"] },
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
    maxWorkers: Math.min(8, availableParallelism() + 1),
    // Many tests start real processes, and share two cores with each other.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
