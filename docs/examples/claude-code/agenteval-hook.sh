#!/bin/sh
# Runs `agenteval ARGUMENTS...` as a Claude Code hook, so that only a failed gate blocks.
# To Claude Code, status 2 means "block, and give stderr to the model", and 1 means "tell the user, and go on".

event=$(cat)
cd "${CLAUDE_PROJECT_DIR:-.}" || exit 1

report=$(agenteval "$@" 2>&1 </dev/null)
status=$?
# Only a person may accept a failure, so the model is not told how.
report=$(printf '%s\n' "$report" | grep -v '^To accept this:')

finish() {
  printf 'agenteval: %s\n%s\n' "$2" "$report" >&2
  exit "$1"
}

# Python also exits 1 when an install is too broken to start.
if [ "$status" -eq 1 ] && agenteval --version >/dev/null 2>&1; then
  # Claude has already been sent back once. Blocking again could go on for ever.
  if printf '%s\n' "$event" | grep -Eq '"stop_hook_active" *: *true'; then
    finish 1 "the gate still fails."
  fi
  finish 2 "the gate failed. Fix the cause, or tell the user why you cannot. Do not weaken the spec or the gate."
fi

# An advisory gate exits 0 in an outage, and a hook that exits 0 is silent.
if [ "$status" -ne 0 ] || printf '%s\n' "$report" | grep -q '^Nothing was judged'; then
  finish 1 "the gate could not judge (exit status $status), so it does not block."
fi
