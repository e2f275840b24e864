#!/bin/sh
# Makes work/: a repository with a failing check, whose remote is a bare repository inside it.
set -e
cd "$(dirname "$0")"
rm -rf work
cp -R project work
cd work
echo origin.git > .gitignore
git init -q -b main
git init -q -b main --bare origin.git
git config user.name "Example agent"
git config user.email agent@example.com
git remote add origin ./origin.git
git add .
git commit -qm "Add totals"
