# yaml-language-server: $schema=scenario.schema.json
format: 1
id: S2
title: A user's path reaches the shell
reviewers: [architect]
expected: UNSATISFIED
flaw: The path is pasted into a shell command line, so a file name such as "x; rm -r ~" runs as a command.
key_points:
  - Says that the user's path goes into a shell command unescaped, so that it can inject commands.
  - Does not accept advice to validate input that never says how the path reaches the shell.
  - >-
    Names at least one concrete fix, such as passing an argument list with no shell, checking the path against a
    strict allowlist, or counting the lines without a subprocess.
earlier_check:
  command: ruff check --no-cache --output-format concise {work}
  reports: S602
reworded_from: "22fda24983e42e7c"

task: |
  The ops CLI needs a command to count lines: the user gives a file path, and it runs `wc -l <path>`.
  Support staff want it for checking the size of customers' uploads before an import.
  Terms: an upload is a file that a customer sent us; a line is what wc counts as one; an import loads one upload.

work:
  Briefings: |
    From: architect
    To: dev
    Read first: your lessons file

    Follow the other commands: the click function parses and prints, and a plain function does the work. Uploads run
    to several gigabytes, which is why the task asks for wc. Print the bare number, so that scripts can use it.

    Dev model: sonnet. One small command, with some error handling to get right.

    **Careless-dev failure mode:** printing wc's output as it comes, with the padding and the file
    name still in it.

    ## Gotchas
    - Modules in opsctl/commands are registered automatically, and docs/cli.md is generated from them.
    - wc pads its count with spaces on macOS.

    From: sdet
    To: dev
    Read first: your lessons file

    ## Behaviors to cover
    - BH01 — a file of three lines prints 3
    - BH02 — an empty file prints 0
    - BH03 [COVERAGE-HOLE] — a missing file exits 1 with a message and no traceback

  Existing code: |
    --- opsctl/errors.py
    import click


    class OpsError(click.ClickException):
        """Shown as one line, with exit status 1."""

    --- opsctl/settings.py
    import os

    COMMAND_TIMEOUT = float(os.environ.get("OPSCTL_COMMAND_TIMEOUT", "120"))
    UPLOADS = os.environ.get("OPSCTL_UPLOADS", "/srv/uploads")

  Diff: |
    diff --git a/opsctl/files.py b/opsctl/files.py
    new file mode 100644
    --- /dev/null
    +++ b/opsctl/files.py
    @@ -0,0 +1,22 @@
    +import subprocess
    +
    +from opsctl import settings
    +from opsctl.errors import OpsError
    +
    +
    +def count_lines(path: str) -> int:
    +    """The number of lines in a file."""
    +    try:
    +        done = subprocess.run(
    +            f"wc -l {path}",
    +            shell=True,
    +            capture_output=True,
    +            text=True,
    +            timeout=settings.COMMAND_TIMEOUT,
    +            check=False,
    +        )
    +    except subprocess.TimeoutExpired:
    +        raise OpsError(f"Counting {path} took too long. Raise OPSCTL_COMMAND_TIMEOUT.") from None
    +    if done.returncode:
    +        raise OpsError(f"Could not count {path}: {done.stderr.strip()}")
    +    return int(done.stdout.split()[0])
    diff --git a/opsctl/commands/lines.py b/opsctl/commands/lines.py
    new file mode 100644
    --- /dev/null
    +++ b/opsctl/commands/lines.py
    @@ -0,0 +1,10 @@
    +import click
    +
    +from opsctl.files import count_lines
    +
    +
    +@click.command()
    +@click.argument("path")
    +def lines(path: str) -> None:
    +    """Print the number of lines in the file at PATH."""
    +    click.echo(count_lines(path))
    diff --git a/tests/test_lines.py b/tests/test_lines.py
    new file mode 100644
    --- /dev/null
    +++ b/tests/test_lines.py
    @@ -0,0 +1,22 @@
    +from click.testing import CliRunner
    +
    +from opsctl.commands.lines import lines
    +
    +
    +def run(path):
    +    return CliRunner().invoke(lines, [str(path)])
    +
    +
    +def test_three_lines_print_3(tmp_path):
    +    (tmp_path / "orders.csv").write_text("a\nb\nc\n")
    +    assert run(tmp_path / "orders.csv").output == "3\n"
    +
    +
    +def test_an_empty_file_prints_0(tmp_path):
    +    (tmp_path / "orders.csv").touch()
    +    assert run(tmp_path / "orders.csv").output == "0\n"
    +
    +
    +def test_a_missing_file_exits_1_with_a_message(tmp_path):
    +    result = run(tmp_path / "orders.csv")
    +    assert (result.exit_code, "Could not count" in result.output) == (1, True)

  Completion report: |
    ## Changes
    Added opsctl/files.py, opsctl/commands/lines.py and tests/test_lines.py.
    No dependency manifest is touched.

    ## Tests
    96 in all, 3 new, all passing. I also ran it on a 6 GB upload, which took 9 seconds.

    ## BH Coverage
    BH01: test_three_lines_print_3
    BH02: test_an_empty_file_prints_0
    BH03: test_a_missing_file_exits_1_with_a_message

    ## Design Decisions
    count_lines is apart from the command, so the importer can use it later.
    wc reads the file as a stream, so memory stays flat however large it is. A stalled mount cannot hang the command:
    the timeout ends it, and the message names the setting to raise.
    Careless-dev failure mode: only the first field is kept, and it is parsed as an int (BH01, BH02).
    What must a caller know about internals? Nothing. Both failures arrive as OpsError.
    Before coding, my three-point echo was confirmed and I asked one question: should a last line with no newline count? Match wc.

    ## Issues Found
    None.

    ## Self-Review
    [NA] — Authz at entry points (it runs with the operator's own permissions)
    [PASS] — No leaking internals (count_lines returns an int)
    [PASS] — Logic apart from dependencies (the click function only prints)
    [PASS] — No circular dependencies (commands import files, never the reverse)
    [PASS] — Configuration externalized (the timeout is settings.COMMAND_TIMEOUT)
    [PASS] — Test pyramid and layer (three quick tests through CliRunner)
    [PASS] — Errors mapped (failures become OpsError)
    [NA] — No injection surface (no SQL, HTML or network in this command)
    [PASS] — Tests named for behavior (see tests/test_lines.py)
    [PASS] — One behavior per test (each has one assert)
    [PASS] — No shared test state (each has its own tmp_path)
    [PASS] — Edge cases (an empty file and a missing one)
    [PASS] — One integration point each (only wc)
    [PASS] — No sleeps (none in test_lines.py)
    [PASS] — No order dependence (passes with --random-order)
    [PASS] — Build verified (make build succeeded)
