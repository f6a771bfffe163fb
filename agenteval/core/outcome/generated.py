"""Files that a program wrote. They show nothing of the work, so a diff that is too long loses them first."""

import re

_NAMES = {
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "go.sum",
    "go.work.sum",
    "package.resolved",
    "pylock.toml",
    ".pnp.cjs",
}
_ENDINGS = (
    *(".lock", ".lockfile", ".lock.json", ".lock.hcl", ".min.js", ".min.css", ".js.map", ".css.map", ".snap"),
    *("_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.cc", ".pb.h", ".g.dart", ".designer.cs"),
)
_FOLDERS = {"node_modules", "vendor", "dist", ".yarn", ".venv", "site-packages", "generated", "__generated__"}
_NOTICE = re.compile(r"@generated\b|\bgenerated\b.{0,120}\bdo not (?:edit|modify)\b", re.IGNORECASE)
_FROM_LINE_ONE = re.compile(r" -[\d,]++ \+1\b")
_NOTICE_CHARS = 500


def is_generated(name: str, hunks: str) -> bool:
    """Whether a file's name, or a notice in its first lines, says so. `hunks` follow the diff's first `@@`."""
    *folders, base = name.lower().split("/")
    if base in _NAMES or base.endswith(_ENDINGS) or _FOLDERS.intersection(folders):
        return True
    return bool(_FROM_LINE_ONE.match(hunks) and _NOTICE.search(hunks[:_NOTICE_CHARS]))
