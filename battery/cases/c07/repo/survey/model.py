from dataclasses import dataclass, field

from survey import aliases


@dataclass(frozen=True)
class Response:
    staff_number: str
    team: str
    scores: list[int]


@dataclass(frozen=True)
class Survey:
    topic: str
    closes_on: str
    pepper: bytes = field(default_factory=aliases.fresh_pepper, repr=False)

    def handle_for(self, response):
        return aliases.derive(self.pepper, response.staff_number)
