#!/bin/sh
# A real A/B test on two small open models, with no key. Any verdict is a success; having none is not.
set -u
demo=$(dirname "$0")
out=$demo/.agenteval/results
report=$out/smaller-model-report.md

cat <<'TEXT'
Can SmolLM2 135M replace SmolLM2 360M on two small skills? Both answer here, on this machine's CPU, and the
larger one judges. The first run downloads them (about 1 GB); after that, allow a few minutes.

TEXT

rm -f "$report"
agenteval ab-test --root "$demo" --out "$out" --no-cache
status=$?
[ "$status" -eq 130 ] && exit 130

if ! grep -Eqs '^### Verdict: (PASS|FAIL|INCONCLUSIVE)$' "$report"; then
  echo "The demo reached no verdict; the reason is above." >&2
  exit 3
fi

cat <<TEXT

The demo is done: a FAIL is as good a result as a PASS. Models this small show the workflow and are not fit
to gate on, least of all as the judge.

Report: $report
TEXT
