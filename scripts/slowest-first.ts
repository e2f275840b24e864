import { BaseSequencer, type TestSpecification } from "vitest/node";

const slowFiles = [
  "tests/runtimes/conformance.test.ts",
  "tests/runtimes/cursor/failures.test.ts",
  "tests/providers/journeys.test.ts",
  "tests/packaging/git-install.test.ts",
];

/** A clean checkout has no timings, so Vitest starts the largest files first. The slowest are small, and would end the run alone. */
export default class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): boolean => slowFiles.some((file) => moduleId.endsWith(file));
    const sorted = await super.sort(files);
    return [...sorted.filter(isSlow), ...sorted.filter((file) => !isSlow(file))];
  }
}
