#!/bin/sh
set -eu

release="$1"
cp -R docs/current "docs/$release"
git add "docs/$release"
