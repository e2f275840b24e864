packages:
  - apps/*
  - packages/*
  - packages/*/*
  - examples
  - tests

allowBuilds:
  esbuild: true
  node: true
permissions:
  ai:
    skills: false
nodeVersion: 24.21.0
verifyDepsBeforeRun: install
updateNotifier: false
ignoredOptionalDependencies:
  # Only the types of Cursor's SDK are used here, not its native helpers.
  - "@cursor/sdk-*"
