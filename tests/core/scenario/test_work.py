import random

import pytest

from agenteval.core.scenario.file_kinds import kind_of, without_comments
from agenteval.workflows.scenario.fix import read_fix
from tests.support.growth import assert_linear


@pytest.mark.parametrize("seed", range(4))
def test_both_diffs_apply_to_one_file_and_give_the_two_versions(repo, seed):
    draw = random.Random(seed)
    before = [f"def f{n}():\n    a = {n}\n    return a\n\n" for n in range(60)]
    after = list(before)
    for n in draw.sample(range(60), 5) + [0, 59][: seed % 3]:
        after[n] = draw.choice(
            ["", after[n].replace("return a", "return -a"), f"{after[n]}def g{n}():\n    pass\n\n"]
        )
    for version in (before, after):
        repo.write("a.py", "".join(version))
        repo.commit()
    fix, bases = read_fix(repo.path, "HEAD"), []
    for version, fixed in ((before, False), (after, True)):
        repo.write("a.py", "".join(version))
        repo.git("apply", "--reverse", str(repo.write("work.diff", fix.work(fixed=fixed).encode())))
        bases.append((repo / "a.py").read_text())
    assert bases[0] == bases[1] != ""


def test_the_work_starts_at_a_whole_statement(repo):
    filler = "".join(f"def f{n}():\n    pass\n\n\n" for n in range(30))
    for added in ("", "B = 2\n"):
        repo.write("a.py", f"{filler}A = max(\n    1,\n)\n{added}C = 3\n\n\n{filler}")
        repo.commit()
    assert "\n+A = max(\n+    1,\n+)\n" in read_fix(repo.path, "HEAD").work(fixed=False)


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("code", "src/history.py latest.go bin/deploy lib/contest.rb a/changes.ts Dockerfile page.html.j2"),
        ("test", "tests/a.py a_test.go test_a.py a.spec.ts src/FooTest.java conftest.py __tests__/a.js"),
        ("prose", "README.md CHANGELOG NEWS docs/conf.py .changeset/a.md changelog.d/1.bugfix"),
        ("generated", "package-lock.json Cargo.lock go.sum a.min.js"),
        ("settings", "package.json pyproject.toml .gitignore"),
    ],
)
def test_kinds_of_file(kind, names):
    assert {name: kind_of(name) for name in names.split()} == dict.fromkeys(names.split(), kind)


@pytest.mark.parametrize(
    ("name", "before", "after", "same"),
    [
        ("a.c", "int a;\n", "/* A\n b */\nint a; // c\n", True),
        ("a.c", "#define A 1\n", "#define A 2\n", False),
        ("a.py", "a = '# 1'\n", "a = '# 2'\n", False),
        ("a.py", "if a:\n  b\nc\n", "if a:\n  b\n  c\n", False),
        ("a.unknown", "# 1\n", "# 2\n", False),
    ],
)
def test_comments_are_no_change(name, before, after, same):
    assert (without_comments(name, before) == without_comments(name, after)) == same


def test_sorting_a_name_is_linear():
    assert_linear(kind_of, [*"./-_", "test", "lock", "min"], shapes=40)


@pytest.mark.parametrize("name", ["a.py", "a.ts", "a.c"])
def test_dropping_comments_is_linear(name):
    pieces = [*"\"'#(\\`</", "/*", "//", '"""', "a ", "\n"]
    assert_linear(lambda text: without_comments(name, text), pieces, shapes=20)
