import pytest

from agenteval.core.errors import InputError
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.paths import fits_glob, glob
from agenteval.files.text import read_text
from agenteval.files.yamlfile import parse_yaml
from tests.support.growth import assert_linear

TEXT = "# Café\n\n“Quoted” – text\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "utf-32-be", "cp1252"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(repo, encoding, ending):
    assert read_text(repo.write("a.md", TEXT.replace("\n", ending).encode(encoding))) == TEXT


@pytest.mark.parametrize(
    "text", ["", "\x1b[31m1 failed\x1b[0m\n" * 50, "x" * 300_000 + "é", "ID3 tags"], ids=len
)
def test_utf_8_is_never_taken_for_something_else(repo, text):
    assert read_text(repo.write("a.log", text.encode())) == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "请用中文写出发布说明，并列出每一项修改。"),
        ("shift_jis", "こんにちは、世界。変更点を書いてください。"),
        ("cp949", "변경 사항을 모두 적어 주세요."),
        ("cp1251", "Перечислите все изменения в выпуске."),
        ("cp1250", "Zażółć gęślą jaźń, proszę opisać zmiany."),
        ("cp1252", "BMW für die Straße, größer als zuvor."),
        ("cp1252", "Très bien, où est le café à côté ?"),
        ("cp1252", "El niño pidió más información."),
        ("cp1252", "It costs £5 — that’s all."),
    ],
)
def test_code_pages_are_read(repo, encoding, text):
    assert read_text(repo.write("a.md", f"# Notes\n\n{text}\n".encode(encoding))) == f"# Notes\n\n{text}\n"


@pytest.mark.parametrize(
    ("data", "said"), [(b"PK\x03\x04\0\0abcdefgh", "not a text file"), (b"x" * 101, "limit")]
)
def test_a_binary_or_oversized_file_is_refused_by_name(repo, data, said):
    with pytest.raises(InputError, match=rf"a\.md:.*{said}"):
        read_text(repo.write("a.md", data), limit=100)


@pytest.mark.parametrize(
    "entry",
    [
        "skills: a, p:b",
        "skills: [a, p:b]",
        "skills:\n  - a\n  - p:b",
        "skills:\n- a\n- 'p:b'",
        "skills: a, p:b # why",
    ],
)
def test_frontmatter_lists_load_beside_invalid_yaml(entry):
    found = split_frontmatter(f'---\ndescription: Use it. Example: "x" y\n{entry}\nuser: "a" b\n---\nBody\n')
    assert (found.names("skills"), found.body) == (["a", "p:b"], "Body\n")


def test_a_leading_rule_is_not_frontmatter():
    text = "---\n## Overview\n\nText.\n\n---\n"
    assert split_frontmatter(text).body == text
    assert split_frontmatter("---\nskills: []\n---\n").names("skills") == []


def test_yaml_scalars_stay_as_written_and_merge_keys_work():
    document = parse_yaml("a: &x {v: 1.10, w: no}\nb:\n  <<: *x\n  w: 2026-01-02\nc:\n", "f")
    assert document.data == {"a": {"v": "1.10", "w": "no"}, "b": {"v": "1.10", "w": "2026-01-02"}}


@pytest.mark.parametrize(
    "line", ["Says that order #42 is refunded", "Closes #7", "Notifies #ops", "a b\n  c #d"]
)
def test_a_text_that_a_hash_would_cut_is_refused(line):
    with pytest.raises(InputError, match=r"f:\d: YAML takes '#\w+' and the rest.*Put quotes"):
        parse_yaml(f"points:\n- {line}\n", "f", whole_texts=True)


@pytest.mark.parametrize(
    "line", ["two words # why", "two words  #why", "opus #cheap", "5 #10", "'a b' #c", "C#1 x"]
)
def test_a_comment_is_a_comment(line):
    assert parse_yaml(f"a: {line}\n", "f", whole_texts=True).data == parse_yaml(f"a: {line}\n", "f").data


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)
MERGE_BOMB = "<<:\n- &m0 {a: b}\n" + "".join(f"- &m{n + 1} {{<<: [*m{n}, *m{n}]}}\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a: 1\nb: c: d\n", "f:2: this is not valid YAML"),
        ("a: 1\n\tb: 2\n", "f:2: this is not valid YAML"),
        ("a: 1\na: 2\n", "f:2: 'a' is given twice"),
        ("a: 1\nb: \x1b\n", "f:2: this is not valid YAML"),
        ("a: 1\n---\nb: 2\n", "f:3: a second YAML document"),
        ("a: {{ x }}\n", "f:1: a key must be plain text"),
        ("a:\xa01\nb: 2\n", "f:2: .*no-break space"),
        ("```yaml\na: 1\n```\n", "f:1: .*code fence"),
        ("a: &a [*a]", "nests deeper"),
        ("[" * 60 + "]" * 60, "nests deeper"),
        ("- " * 5000, "nests deeper"),
        (BOMB, "aliases expanded"),
        (MERGE_BOMB, "aliases expanded"),
        ("a: 1\n<<: b\n", "f:2: .*mapping"),
    ],
    ids=range(14),
)
def test_bad_yaml_is_refused_with_its_line(text, said):
    with pytest.raises(InputError, match=said):
        parse_yaml(text, "f")


@pytest.mark.parametrize("pattern", ["../*", "/elsewhere/*", "", "link.py", ".git/config"])
def test_a_glob_cannot_leave_the_root(repo, tmp_path_factory, pattern):
    outside = tmp_path_factory.mktemp("outside") / "a.py"
    outside.touch()
    repo.write(".git/config", "")
    (repo / "link.py").symlink_to(outside)
    with pytest.raises(InputError):
        glob(repo.path, pattern)


@pytest.mark.parametrize(
    "pattern",
    ["*.md", "./a/*.md", "a/**", "**/*.md", "a/**/*.md", "a/**/a/*.md", "**/b/**/*.md", "a/[[]x].md"],
)
def test_a_name_fits_a_glob_exactly_when_the_glob_finds_its_file(tmp_path, pattern):
    names = ["x.md", "a/x.md", "a/[x].md", "a/x.txt", "a/a/x.md", "a/b/c/x.md", "b/x.md"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = {path.relative_to(tmp_path).as_posix() for path in glob(tmp_path, pattern)}
    assert found
    assert {name for name in names if fits_glob(name, pattern)} == found


def test_reading_yaml_is_linear():
    pieces = [
        "[a]",
        "{a: b}",
        *"]},'\"#|>?!%",
        ": ",
        "- ",
        "a: b\n",
        "&a ",
        "*a",
        "<<: ",
        "---\n",
        "\\U",
        "!!set ",
    ]
    assert_linear(
        lambda text: parse_yaml(text, "f", whole_texts=True),
        pieces,
        within=["{}", "a: &a {b: c}\nd: {}"],
        shapes=30,
    )
