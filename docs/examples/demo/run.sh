#!/bin/sh
# Edit a skill and merge the edit, with a real open model and no key. Any verdict is a success; having none is not.
set -eu
demo=$(cd "$(dirname "$0")" && pwd)
shop=$demo/.agenteval/shop

cat <<'TEXT'
A branch rewords a skill in four places, and one of them loses two facts. Will the merge be stopped, and which edit
will be blamed? SmolLM2 360M answers here, on this machine's CPU. The first run downloads it (about 700 MB); after
that, allow a few minutes.

TEXT

rm -rf "$shop"
mkdir -p "$shop"
cp -R "$demo/agenteval.yaml" "$demo/cases.md" "$demo/skills" "$shop"
cd "$shop"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q -b main
git config user.name demo
git config user.email demo@example.com
agenteval init --hooks >/dev/null
git add -A
git commit -qm "Add the skill and its tests"

git switch -qc tidy-up
cp "$demo/edited-skill.md" skills/shop-help/SKILL.md
git commit -qam "Tidy up the skill"
git switch -q main

echo '$ git merge --no-ff tidy-up'
if git merge --no-ff --no-edit tidy-up; then outcome="went through"; else outcome="was stopped"; fi

verdict=$(sed -nE 's/^## shop-help: ((PASS|FAIL|INCONCLUSIVE|UNTESTED).*)$/\1/p' .agenteval/runs/*/report.md 2>/dev/null) || true
if [ -z "$verdict" ]; then
  echo "The demo reached no verdict; the reason is above." >&2
  exit 3
fi
if [ "$outcome" = "was stopped" ]; then
  # git leaves the merged files in place, and the comparison's trials are in the store.
  printf '\n$ agenteval ab-test --against main --bisect\n'
  agenteval ab-test --against main --bisect --yes || true
fi
agenteval report --html >/dev/null 2>&1 || true

cat <<TEXT

The model earned the verdict $verdict, and the merge $outcome. A model this small shows the workflow and is not fit
to gate on.

Report: $(ls "$shop"/.agenteval/runs/*/report.html)
Next, in $shop: $(command -v agenteval) try shop-help "Can I send it back?"
TEXT
