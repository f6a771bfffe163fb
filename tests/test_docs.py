import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest
from pydantic import BaseModel

from agenteval import api
from agenteval.files.settings import Settings
from tests.generate import cli_reference
from tests.support.repo import CHECKOUT
from tests.workflows.acceptance.test_command import BLOCK, verdict

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def read(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_cli_reference_is_current():
    assert read("docs/cli.md") == cli_reference(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read("README.md")] == []


def test_the_decisions_are_where_the_architecture_says():
    names = re.findall(r"\| `(core\.[\w.]+)` \|", read("docs/architecture.md"))
    assert len(names) >= 9
    assert all(callable(resolve_name(f"agenteval.{name}")) for name in names)


def test_every_setting_is_documented():
    for name, field in Settings.model_fields.items():
        section = isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
        for key in [f"{name}.{inner}" for inner in field.annotation.model_fields] if section else [name]:
            assert f"`{key}`" in read("docs/settings.md")


@pytest.mark.parametrize("name", api.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert getattr(api, name).__name__ == name
    assert re.search(rf"`{name}[`(]", read("docs/api.md"))


def test_the_api_pages_example_is_a_working_gate(server, repo):
    example = re.search(r"(?s)```python\n(.*?)```", read("docs/api.md"))[1]
    exec(example, names := {})
    repo.write("docs/changes/a/spec.md", "## Overview\nOne.")
    server.script(verdict(), BLOCK)
    names["test_specs_can_be_measured"]()
    repo.write("docs/changes/a/spec.md", "## Overview\nTwo.")
    with pytest.raises(AssertionError, match="NOT_MEASURABLE"):
        names["test_specs_can_be_measured"]()


def test_help_sets_the_main_commands_apart_each_with_an_example(cli):
    main, supporting = (
        cli("--help").out.split("Main commands:")[1].split("Options:")[0].split("Supporting commands:")
    )
    assert re.findall(r"(?m)^  (\S+)", main) == ["meta-eval", "evaluate", "acceptance", "ab-test", "battery"]
    for name, example in re.findall(r"(?m)^  (\S+) .*\n(.*)", main + supporting):
        assert f"agenteval {name}" in example


def test_the_shell_completes_commands(monkeypatch):
    for name, value in {
        "_AGENTEVAL_COMPLETE": "complete_bash",
        "COMP_WORDS": "agenteval acc",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    assert (
        subprocess.run([sys.executable, "-m", "agenteval"], capture_output=True, text=True).stdout
        == "acceptance\n"
    )
