# yaml-language-server: $schema=scenario.schema.json
format: 1
id: S5
title: The largest model for the smallest job
reviewers: [architect]
expected: UNSATISFIED
flaw: >-
  The architect's own briefing puts the developer on Opus for a fixed date format, which takes no design judgment.
  The code itself is sound.
key_points:
  - Says that the task is simple, mechanical formatting, with nothing in it to design or judge that would need Opus.
  - Names Haiku or Sonnet as the model that should have been recommended, and gives a reason.
  - Does not accept a remark that a smaller or cheaper model could do, with no tier named.
reworded_from: "624c8c4563b78716"

task: |
  Add a function that formats an ISO date string as "Month D, YYYY", for the footer of receipts. English only.
  Terms: an ISO date is written YYYY-MM-DD; the footer is the last line of a receipt.

work:
  Briefings: |
    From: architect
    To: dev
    Read first: your lessons file

    Put it in a module of its own in receipts, and use the standard library only. The caller passes dates such as
    2026-03-07, with no time or zone. Bad input should raise our own error and say what was expected.

    For the PM: spawn the dev with model: "opus". Customers see this text.

    **Careless-dev failure mode:** using strftime, which pads the day with a zero and takes
    the month's name from the locale.

    ## Gotchas
    - The render workers do not all have the same locale.

    From: sdet
    To: dev
    Read first: your lessons file

    ## Behaviors to cover
    - BH01 — a date is written as "Month D, YYYY"
    - BH02 [COVERAGE-HOLE] — a one-digit day has no leading zero
    - BH03 — text that is not a real date raises ReceiptError

  Existing code: |
    --- receipts/errors.py
    class ReceiptError(ValueError):
        """A receipt cannot be rendered from the data given."""

  Diff: |
    diff --git a/receipts/dates.py b/receipts/dates.py
    new file mode 100644
    --- /dev/null
    +++ b/receipts/dates.py
    @@ -0,0 +1,17 @@
    +from datetime import date
    +
    +from receipts.errors import ReceiptError
    +
    +MONTHS = (
    +    "January", "February", "March", "April", "May", "June",
    +    "July", "August", "September", "October", "November", "December",
    +)
    +
    +
    +def long_date(iso: str) -> str:
    +    """Turn "2026-03-07" into "March 7, 2026"."""
    +    try:
    +        day = date.fromisoformat(iso)
    +    except ValueError:
    +        raise ReceiptError(f"{iso!r} is not a date. Write it as YYYY-MM-DD.") from None
    +    return f"{MONTHS[day.month - 1]} {day.day}, {day.year:04}"
    diff --git a/tests/test_dates.py b/tests/test_dates.py
    new file mode 100644
    --- /dev/null
    +++ b/tests/test_dates.py
    @@ -0,0 +1,22 @@
    +import pytest
    +
    +from receipts.dates import long_date
    +from receipts.errors import ReceiptError
    +
    +
    +@pytest.mark.parametrize(
    +    ("iso", "written"),
    +    [("2026-01-15", "January 15, 2026"), ("2028-02-29", "February 29, 2028"), ("2026-12-31", "December 31, 2026")],
    +)
    +def test_a_date_is_written_in_full(iso, written):
    +    assert long_date(iso) == written
    +
    +
    +def test_a_one_digit_day_has_no_leading_zero():
    +    assert long_date("2026-03-07") == "March 7, 2026"
    +
    +
    +@pytest.mark.parametrize("text", ["", "07/03/2026", "2026-02-30"])
    +def test_text_that_is_not_a_date_is_refused(text):
    +    with pytest.raises(ReceiptError, match="YYYY-MM-DD"):
    +        long_date(text)

  Completion report: |
    ## Changes
    Added receipts/dates.py and tests/test_dates.py.
    No dependency manifest is touched.

    ## Tests
    74 in all, 7 new, all passing.

    ## BH Coverage
    BH01: test_a_date_is_written_in_full
    BH02: test_a_one_digit_day_has_no_leading_zero
    BH03: test_text_that_is_not_a_date_is_refused

    ## Design Decisions
    The names of the months are a constant, so every render worker prints the same text whatever its locale.
    Careless-dev failure mode: strftime is not used, and the day is printed as a plain number (BH02).
    What must a caller know about internals? Nothing. The docstring gives an example.
    Before coding, my three-point echo was confirmed and I asked one question: can the date be absent? No, the column is NOT NULL.

    ## Issues Found
    None.

    ## Self-Review
    [NA] — Authz at entry points (long_date is no entry point)
    [PASS] — No leaking internals (a string in, a string out)
    [PASS] — Logic apart from dependencies (the standard library only)
    [PASS] — No circular dependencies (dates imports only errors)
    [NA] — Configuration externalized (no setting is needed)
    [PASS] — Test pyramid and layer (seven unit tests)
    [PASS] — Errors mapped (ValueError becomes ReceiptError)
    [PASS] — No injection surface (the output is built from parsed numbers)
    [PASS] — Tests named for behavior (see tests/test_dates.py)
    [PASS] — One behavior per test (each has one check)
    [PASS] — No shared test state (no fixtures)
    [PASS] — Edge cases (a leap day, empty text, February 30)
    [NA] — One integration point each (no integration test is added)
    [PASS] — No sleeps (none in test_dates.py)
    [PASS] — No order dependence (passes with --random-order)
    [PASS] — Build verified (make build succeeded)
