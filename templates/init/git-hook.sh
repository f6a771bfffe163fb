#!/bin/sh
# Runs agenteval's gates on what a merge or a push brings in.
# Install it as both .git/hooks/pre-merge-commit and .git/hooks/pre-push, and make them executable.
# Only an outage, or having no key, lets git go on unjudged. `--no-verify` skips the hook once.

if ! command -v agenteval >/dev/null 2>&1; then
  echo "agenteval is not on PATH, so nothing was judged." >&2
  exit 0
fi

# Only pre-push gets arguments. Its refs are on standard input.
push= refs=
if [ "$#" -gt 0 ]; then
  push=--push refs=$(cat)
fi

# Each folder to judge, from the top of the repository.
for root in .; do
  printf '%s\n' "$refs" | agenteval hook $push --root="$root" || exit
done
