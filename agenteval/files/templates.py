"""Jinja templates. Prompts are always ours; a repository's own report templates run in the sandbox."""

from collections.abc import Iterator
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, FunctionLoader, StrictUndefined
from jinja2.loaders import BaseLoader
from pydantic import BaseModel

from agenteval.core import escape, usage
from agenteval.core.errors import location
from agenteval.core.on_demand import grouped_by, only
from agenteval.core.result import worst_trials
from agenteval.files.paths import bundled, inside
from agenteval.files.text import read_text


def render(name: str, /, **values: Any) -> str:
    """Render a bundled template. Values are data: they are never evaluated."""
    return _bundled().get_template(name).render(values)


def render_pieces(name: str, /, **values: Any) -> Iterator[str]:
    """The same, for a text that may be too long to hold."""
    return _bundled().get_template(name).generate(values)


def prompt(name: str, /, **values: Any) -> str:
    return _shared(render(f"prompts/{name}.j2", **values).strip()) if values else _fixed_prompt(name)


@lru_cache(maxsize=16)
def _shared(text: str) -> str:
    """An equal string made just before, if there is one, so that a skill's cases hold its text once."""
    return text


@cache
def _fixed_prompt(name: str) -> str:
    """Rendered once, so that thousands of requests share one string."""
    return render(f"prompts/{name}.j2").strip()


@cache
def prompt_sources() -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(bundled("templates", "prompts").iterdir())]


def render_with_overrides(root: Path, folder: str, name: str, /, **values: Any) -> str:
    """Render `reports/NAME`, preferring the repository's `FOLDER/NAME` for it and for what it includes."""
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    class Sandbox(ImmutableSandboxedEnvironment):
        def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
            # pydantic's own methods would let a template read files.
            inherited = isinstance(obj, BaseModel) and hasattr(BaseModel, attr)
            return not inherited and super().is_safe_attribute(obj, attr, value)

    def override(wanted: str) -> str | None:
        if not wanted.startswith("reports/") or ".." in wanted:
            return None
        path = inside(root, Path(folder, wanted.removeprefix("reports/")))
        return read_text(path) if path.is_file() else None

    loader = ChoiceLoader([FunctionLoader(override), FileSystemLoader(bundled("templates"))])
    return _environment(Sandbox, loader).get_template(name).render(values)


@cache
def _bundled() -> Environment:
    return _environment(Environment, FileSystemLoader(bundled("templates")))


def _environment(kind: type[Environment], loader: BaseLoader) -> Environment:
    environment = kind(
        loader=loader,
        undefined=StrictUndefined,
        autoescape=lambda name: ".html" in (name or ""),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(
        md=escape.markdown,
        one_line=escape.one_line,
        fenced=escape.fenced,
        delimited=escape.delimited,
        printable=escape.printable,
        dollars=usage.dollars,
        plural=usage.plural,
        location=location,
        worst_trials=worst_trials,
        # Unlike `selectattr | list` and `groupby`, these leave a large run's cases on disk.
        having=lambda items, name: only(items, attrgetter(name)),
        grouped_by=lambda items, name: grouped_by(items, attrgetter(name)),
    )
    return environment
