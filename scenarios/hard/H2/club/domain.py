from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Principal:
    """Built on each request, from a verified session."""

    club_id: int
    role: str


class Forbidden(Exception):
    """Routes answer 403."""


class MemberStore(Protocol):
    def names(self, club_id: int) -> list[str]: ...

    def home_address(self, club_id: int, member_id: int) -> str | None:
        """None if the club has no such member. Each read is written to the audit log."""


class NotFound(Exception):
    """Routes answer 404."""
