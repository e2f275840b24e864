# A worker, built from a checkout. Temporal's SDK needs glibc, so not Alpine.
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npx -y "$(node -p 'require("./package.json").packageManager')" run bundle
RUN npm pack --ignore-scripts --pack-destination /tmp

FROM node:24-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /tmp/reins-*.tgz /tmp/
RUN npm install --ignore-scripts /tmp/reins-*.tgz \
  @temporalio/activity@1.28 @temporalio/client@1.28 @temporalio/worker@1.28 @temporalio/workflow@1.28 \
  && ln -s /app/node_modules/.bin/reins /usr/local/bin/reins
COPY deploy/reins.config.yaml .
USER node
CMD ["reins", "worker"]
