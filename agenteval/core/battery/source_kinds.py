"""What kind of source a file is. Its path decides, so an investigator cannot talk a source up."""

import re
from pathlib import PurePosixPath
from typing import Literal

SourceKind = Literal["implementation", "test", "docs", "api", "example", "fixture", "configuration"]

_FOLDERS: dict[SourceKind, str] = {
    "fixture": r"fixtures?|test-?data|mocks?|snapshots?",
    "test": r"tests?|testing|specs?|e2e|.+[._-]tests?",
    "example": r"examples?|samples?|demos?",
    "docs": r"docs?|documentation",
}
# Below here folders are package names, and com.example holds no example.
_PACKAGE = re.compile(r"/src/main/(java|kotlin|scala|groovy)/.*")
_TEST_NAME = re.compile(r"(?i:(tests?|conftest)([._-].*)?|.+[._-](tests?|spec))|.*[a-z0-9](Tests?|Spec|IT)")
_API_NAME = re.compile(
    r"(openapi|swagger|asyncapi).*\.(ya?ml|json)$|schema\.json$|\.(proto|graphqls?|gql|thrift)$"
)
_DOCS = re.compile(r"\.(md|mdx|markdown|rst|txt|adoc|html?)$|^(readme|changelog|notes)$")
_CODE = re.compile(
    r"\.(py|rb|php|pl|pm|lua|r|jl|sh|bash|ps1|[cm]?[jt]sx?|vue|svelte|go|rs|zig|c|h|cc|cpp|cxx|hpp|m|mm|swift"
    r"|java|kts?|scala|groovy|cljs?|cs|fs|vb|dart|exs?|erl|hs|ml|sol|sql)$"
)


def source_kind(path: str) -> SourceKind:
    file = PurePosixPath(path)
    name = file.name.lower()
    if _API_NAME.search(name):
        return "api"
    if _DOCS.search(name):
        return "docs"
    folders = _PACKAGE.sub("/", f"/{path}").split("/")[:-1]
    for kind, pattern in _FOLDERS.items():
        if any(re.fullmatch(pattern, folder.lower().strip("_")) for folder in folders):
            return kind
    if _TEST_NAME.fullmatch(file.stem):
        return "test"
    return "implementation" if _CODE.search(name) else "configuration"
