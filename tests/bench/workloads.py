"""The inputs that are timed, the scripted answers to them, and the same work for promptfoo."""

import json
import time

SPEC = """\
# Coupon rule {n}

## Overview

Shoppers can apply a coupon at checkout. This proposal covers rule {n} and how it shows in the basket.

## Success Criteria

- Coupon {n} takes 10% off an order of $50 or more.
- An expired coupon is refused with the message "This coupon has expired".
- The total updates within 200 ms of applying a coupon.

## Out of scope

- Gift cards
"""
CASE = """\
### notes (Opus -> Haiku)

**Test input:** Draft the notes for release {n}: coupons can now be stacked.

**GREEN criteria**

- It says that coupons can be stacked
- It speaks to the shopper

**RED indicators**

- It invents a change

"""
VERDICT = {
    "rationale": "Each criterion names an outcome that a test could observe.",
    "criteriaFindings": [],
    "coverageFindings": [],
    "measurability": "MEASURABLE",
    "confidence": "high",
}


def acceptance(repo, cases):
    """One call a case."""
    for n in range(cases):
        repo.write(f"specs/{n}/spec.md", SPEC.format(n=n))
    return ["acceptance", "specs"]


def ab_test(repo, cases):
    """Four calls a case: two subjects and two judgments."""
    repo.write("skills/notes/SKILL.md", "List each change as what the shopper can now do.")
    repo.write("cases.md", "".join(CASE.format(n=n) for n in range(cases)))
    return ["ab-test", "cases.md", "--trials", "1"]


def responder(latency):
    def respond(call):
        time.sleep(latency)
        if call.is_scoring:
            return call.scores()
        return (
            VERDICT if call.schema else f"You can now stack coupons, says {call.model} ({hash(call.prompt)})."
        )

    return respond


def promptfoo_config(repo, calls, url):
    """One provider, the same prompts and schema, and one cheap assertion for each."""
    first = calls[0]
    repo.write(
        "prompt.json",
        json.dumps([{"role": "system", "content": first.system}, {"role": "user", "content": "{{p}}"}]),
    )
    provider = {
        "apiBaseUrl": url,
        "max_tokens": 16000,
        "output_format": {"type": "json_schema", "schema": first.schema},
    }
    config = {
        "prompts": ["file://prompt.json"],
        "providers": [{"id": f"anthropic:messages:{first.model}", "config": provider}],
        "defaultTest": {"assert": [{"type": "is-json"}]},
        "tests": [{"vars": {"p": call.prompt}} for call in calls],
    }
    return repo.write("promptfooconfig.json", json.dumps(config))
