name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency: release

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  # Apart from publishing, so that no build script runs beside the credentials.
  pack:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Check that the tag is the packages' version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./apps/cli/package.json").version')"
      - run: npm run tarballs
      - uses: actions/upload-artifact@v4
        with:
          name: tarballs
          path: tarballs
          if-no-files-found: error

  publish:
    needs: [check, pack]
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: tarballs
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - name: Publish what is not published yet, with provenance
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          case "$GITHUB_REF_NAME" in *-*) channel=next ;; *) channel=latest ;; esac
          for tarball in ./*.tgz; do
            id=$(tar -xzOf "$tarball" package/package.json | jq -r '.name + "@" + .version')
            if [ -z "$(npm view "$id" version 2>/dev/null)" ]; then
              npm publish "$tarball" --provenance --access public --tag "$channel"
            fi
          done
