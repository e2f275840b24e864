packages:
  - apps/*
  - packages/*
  - packages/*/*
  - examples
  - tests

allowBuilds:
  esbuild: true
  node: true
  # These work without their install scripts.
  "@swc/core": false
  cbor-extract: false
  protobufjs: false
permissions:
  acpx:
    skills: false
  ai:
    skills: false
nodeVersion: 24.21.0
verifyDepsBeforeRun: install
updateNotifier: false
overrides:
  # Reins gives Cursor's SDK no access to its native helpers, so they need not be installed.
  "@cursor/sdk>@cursor/sdk-darwin-arm64": "-"
  "@cursor/sdk>@cursor/sdk-darwin-x64": "-"
  "@cursor/sdk>@cursor/sdk-linux-arm64": "-"
  "@cursor/sdk>@cursor/sdk-linux-x64": "-"
  "@cursor/sdk>@cursor/sdk-win32-x64": "-"
