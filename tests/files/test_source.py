"""The tree, a commit and an overlay give the same answers."""

import subprocess

import pytest

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.source import Overlay, Ref, Tree
from tests.support.submodules import add_submodule


@pytest.fixture(params=["tree", "ref", "overlay"])
def committed(request, repo):
    def source(root=repo.path):
        repo.commit()
        if request.param == "tree":
            return Tree(root)
        return Ref(root, "HEAD") if request.param == "ref" else Overlay(Ref(root, "HEAD"), {})

    return source


def test_files_are_listed_through_links_and_less_what_git_ignores(repo, committed):
    repo.write(".gitignore", ".env\nbuild/\n")
    for name in ("a/x.md", "a/.env", "a/build/out", "shared/né e.md", "shared/deep/y.md"):
        repo.write(name, name)
    repo.write("a/run.sh", "").chmod(0o755)
    for name, target in {"more": "../shared", "loop": "..", "self": ".", "gone": "nothing"}.items():
        (repo / "a" / name).symlink_to(target)
    source = committed()
    assert source.files("a") == ["a/more/deep/y.md", "a/more/né e.md", "a/run.sh", "a/x.md"]
    assert source.read_text("a/more/né e.md") == "shared/né e.md"
    assert source.route("a/more/deep/y.md") == ["a/more/deep/y.md", "a/more", "shared/deep/y.md"]
    assert [source.is_executable(name) for name in ("a/run.sh", "a/x.md", "a")] == [True, False, False]
    assert (source.is_folder("a/more"), source.is_file("a/more"), source.files("no")) == (True, False, [])


@pytest.mark.parametrize(
    ("target", "said"),
    [("../outside", "outside"), (".git/config", "inside .git"), ("link", "circle"), ("no", "link to no")],
)
def test_a_link_that_cannot_be_followed_is_refused_by_name(repo, committed, target, said):
    (repo / "link").symlink_to(target)
    with pytest.raises(InputError, match=f"^link: .*{said}"):
        committed().read_bytes("link")


def test_a_root_below_the_top_sees_only_its_own(repo, committed):
    repo.write("svc/a.md", "A")
    repo.write("b.md", "B")
    (repo / "svc/back.md").symlink_to("../svc/a.md")
    source = committed(repo / "svc")
    assert (source.files(), source.read_text("back.md")) == (["a.md", "back.md"], "A")
    assert not source.is_file("../b.md")


def test_a_submodule_and_one_inside_it_are_read(repo, committed, tmp_path_factory):
    inner = add_submodule(repo, "vendor/kit", {"a.md": "A"}, tmp_path_factory)
    add_submodule(inner, "deep", {"b.md": "B"}, tmp_path_factory)
    source = committed()
    assert source.files("vendor") == [f"vendor/kit/{name}" for name in (".gitmodules", "a.md", "deep/b.md")]
    assert source.read_text("vendor/kit/deep/b.md") == "B"


def test_a_file_past_the_limit_is_refused_and_the_next_is_read_whole(repo, committed):
    repo.write("big", "x" * 3_000_000)
    repo.write("small", "y")
    source = committed()
    with pytest.raises(InputError, match=r"big: .*limit"):
        source.read_bytes("big", 10)
    assert source.read_bytes("small") == b"y"


def test_links_that_multiply_are_refused(repo, monkeypatch):
    monkeypatch.setattr(limits, "FOLDER_FILES", 200)
    for depth in range(30):
        repo.write(f"{depth}/file", "")
        for name in "ab":
            (repo / f"{depth}/{name}").symlink_to(f"../{depth + 1}")
    with pytest.raises(InputError, match="over 200 files"):
        Tree(repo.path).files("0")


def test_an_overlay_replaces_adds_and_removes(repo):
    for name in ("a/kept", "a/old", "a/removed"):
        repo.write(name, name)
    (repo / "link").symlink_to("a/old")
    source = Overlay(Tree(repo.path), {"link": b"new", "a/removed": None, "b/c/added": b""})
    assert source.files() == ["a/kept", "a/old", "b/c/added", "link"]
    assert (source.read_text("a/old"), source.is_file("a/removed")) == ("new", False)


def test_a_commit_is_read_by_three_processes_however_many_files_it_has(repo, monkeypatch):
    for number in range(50):
        repo.write(f"{number}/file", str(number))
    repo.commit()
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or start(*a, **k))
    source = Ref(repo.path, "HEAD")
    assert all(name == f"{source.read_text(name)}/file" for name in source.files())
    assert (len(source.files()), len(started)) == (50, 3)


def test_a_commit_is_read_through_its_content_filter(repo):
    repo.commit()
    for direction in ("clean", "smudge"):
        repo.git("config", f"filter.rot.{direction}", "tr a-z n-za-m")
    repo.write(".gitattributes", "*.md filter=rot\n")
    for name in ("same.md", "edited.md", "gone.md", "plain.txt"):
        repo.write(f"svc/{name}", "secret")
    repo.commit()
    repo.write("svc/edited.md", "other")
    (repo / "svc/gone.md").unlink()
    source = Ref(repo / "svc", "HEAD")
    assert [source.read_text(name) for name in source.files()] == ["secret"] * 4
    repo.git("config", "filter.rot.smudge", "false")
    repo.git("config", "filter.rot.required", "true")
    assert Ref(repo / "svc", "HEAD").read_text("same.md") == "secret"
    with pytest.raises(InputError, match=r"^edited\.md: its content filter cannot decode it"):
        Ref(repo / "svc", "HEAD").read_text("edited.md")
