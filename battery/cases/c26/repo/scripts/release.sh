#!/bin/sh
set -eu

version="$1"
git diff --quiet
git tag -a "v$version" -m "Release $version"
echo "Tagged v$version"
