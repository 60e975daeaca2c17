#!/bin/sh
# Packs the extension as dist/git-scars.vsix.
set -eu
cd "$(dirname "$0")"
mkdir -p ../../dist
cp ../../LICENSE .
trap 'rm LICENSE' EXIT
npm install --silent --no-package-lock
npx --yes @vscode/vsce@3.9.2 package --allow-missing-repository --out ../../dist/git-scars.vsix
