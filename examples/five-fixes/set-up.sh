#!/bin/sh
# Makes work/: a repository with one dependency and five failing tests.
set -e
cd "$(dirname "$0")"
rm -rf work
cp -R project work
cd work
echo node_modules > .gitignore
npm install --no-package-lock --no-audit --no-fund --loglevel=error
git init -q -b main
git config user.name "Example agent"
git config user.email agent@example.com
git add .
git commit -qm "Add the helpers"
