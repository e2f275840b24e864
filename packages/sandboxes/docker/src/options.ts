import { availableParallelism } from "node:os";
import { z } from "zod";

const image = z.string().regex(/^[A-Za-z0-9][\w./:@-]*$/, "Give an image's name, such as python:3.13-slim.");

export const optionsSchema = z.strictObject({
  command: z
    .string()
    .regex(/^(\/.+|[\w.-]+)$/, "Give a program's name, such as podman, or its absolute path.")
    .default("docker"),
  image: image.default("node:24-bookworm"),
  images: z.strictObject({ python: image.optional(), node: image.optional(), bash: image.optional() }).default({}),
  memoryMiB: z.int().min(16).default(2048),
  // The engine refuses more than the machine has.
  cpus: z
    .number()
    .min(0.01)
    .default(() => Math.min(2, availableParallelism())),
  processes: z.int().min(4).default(512),
  network: z
    .string()
    .regex(/^[A-Za-z0-9][\w.-]*$/, "Give a network's name.")
    .optional(),
});
export type DockerOptions = z.input<typeof optionsSchema>;
export type DockerSettings = z.output<typeof optionsSchema>;
