"""Hunks, their paragraphs, and the patch that reverts them, which the real git must take."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.ab_test.cause import Culprit
from agenteval.core.ab_test.hunks import Content, FileEdit, hunks_of, paragraphs_of, reverted
from agenteval.core.ab_test.patch import revert_patch


def edit(old, new, name="a.md"):
    return FileEdit(name, *(Content(each) if isinstance(each, bytes) else each for each in (old, new)))


def described(hunks):
    return [(each.start, each.end, each.diff) for each in map(Culprit.of, hunks)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (b"a\nb\nc\n", b"a\r\nb\r\nc", []),
        (b"a\nb\nc\n", b"x\nb\nc\nd\ne\n", [(1, 1, "-a\n+x"), (4, 5, "+d\n+e")]),
        (b"a\nb\nc\n", b"a\nc\n", [(2, 2, "-b")]),
        (b"a\nb\n", b"a\n", [(1, 1, "-b")]),
        (b"a\n", b"a\n\nb\n\n", [(3, 3, "+b")]),
        (
            b"Be brief.\n\nCite it.\n",
            b"Be very brief.\n\nCite it all.\n",
            [(1, 1, "-Be brief.\n+Be very brief."), (3, 3, "-Cite it.\n+Cite it all.")],
        ),
        (b"a\n\nb\n", b"x\n\ny\n", [(1, 3, "-a\n-b\n+x\n+y")]),
        (None, b"a\n", [(1, 1, "The file is new.\n+a")]),
        (b"a\n", None, [(1, 1, "The file is removed.\n-a")]),
        (Content(b"a\n", True), b"a\n", [(1, 1, "The file is no longer executable.")]),
        (b"\0a\nb\nc", b"\0x\nb\ny", [(1, 1, "The file changed, and is not UTF-8 text.")]),
    ],
)
def test_hunks_are_runs_of_changed_lines_placed_in_todays_file(old, new, expected):
    assert described(hunks_of(edit(old, new))) == expected


def test_a_rewrite_is_cut_into_paragraphs_each_paired_with_the_one_it_resembles():
    old = b"Greet them.\nAlways cite the\nsource file.\n- Be brief.\n"
    new = b"A preface.\nAnother.\nNever cite the\nsource.\n- Be very brief.\n"
    (hunk,) = hunks_of(edit(old, new))
    assert described(paragraphs_of(hunk)) == [
        (1, 1, "-Greet them."),
        (1, 1, "+A preface."),
        (2, 2, "+Another."),
        (3, 4, "-Always cite the\n-source file.\n+Never cite the\n+source."),
        (5, 5, "-- Be brief.\n+- Be very brief."),
    ]


def test_two_huge_texts_are_one_hunk_and_can_still_be_cut():
    old, new = (b"".join(b"%s %d.\n" % (word, n) for n in range(3000)) for word in (b"Old", b"New"))
    (hunk,) = hunks_of(edit(b"Same.\n" + old, b"Same.\n" + new))
    assert (hunk.lines, len(paragraphs_of(hunk))) == ((2, 3001), 3000)


TEXTS = st.lists(st.sampled_from([b"a b.\n", b"a c.\n", b"- d\n", b"e\n", b"\n"]), max_size=12).map(b"".join)


@given(TEXTS, TEXTS)
def test_reverting_every_hunk_or_every_paragraph_gives_the_old_file(old, new):
    file = edit(old, new)
    hunks = hunks_of(file)
    pieces = [piece for hunk in hunks for piece in paragraphs_of(hunk)]
    assert len(set(pieces)) == len(pieces) and all(paragraphs_of(each) == [each] for each in pieces)
    assert reverted(hunks) == reverted(pieces) == ({file: Content(old)} if old != new else {})


def test_git_applies_the_patch_to_every_kind_of_file(repo):
    files = [
        edit(b"a\nb\nc\n", b"a\nx\nc", "plain.md"),
        edit(b"a\nb\n", b"a\r\nx\r\n", "windows.md"),
        edit(None, b"new\n", 'a "spaced" näme.md'),
        edit(Content(b"gone\n", True), None, "folder/removed.sh"),
        edit(Content(b"same\n", True), b"same\n", "mode.sh"),
        edit(b"", None, "empty"),
        edit(b"\0" + bytes(range(256)), b"\0new", "image.png"),
        edit(b"caf\xe9\n", b"th\xe9\n", "latin.md"),
    ]
    for file in (each for each in files if each.new):
        repo.write(f"sub/{file.name}", b"").write_bytes(file.new.data)
    repo.commit()
    patch = revert_patch([hunk for file in files for hunk in hunks_of(file)], "sub")
    repo.git("apply", repo.write("revert.patch", patch.encode()))
    found = {
        path.relative_to(repo / "sub").as_posix(): Content(
            path.read_bytes(), bool(path.stat().st_mode & 0o100)
        )
        for path in (repo / "sub").rglob("*")
        if path.is_file()
    }
    assert found == {each.name: each.old for each in files if each.old} | {
        "plain.md": Content(b"a\nb\nc"),
        "windows.md": Content(b"a\r\nb\r\n"),
    }


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("old", "new"), [(b"a\nb", b"a\nb\nc"), (b"a\nb", b"a\nb\nc\n"), (b"a\nb\nc", b"a\nb"), (b"a\n", b"a\nb")]
)
def test_reverting_the_end_of_a_file_leaves_its_last_line_as_it_was(old, new, end):
    file = edit(old.replace(b"\n", end), new.replace(b"\n", end))
    assert reverted(hunks_of(file)) == {file: file.old}


def test_a_file_with_mixed_line_ends_gets_its_own_back():
    file = edit(b"a\r\nb\nc\n", b"a\r\nx\nc\n")
    assert reverted(hunks_of(file)) == {file: file.old}
