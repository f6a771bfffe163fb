from dataclasses import dataclass

from tramlog.clock import elapsed
from tramlog.events import Event, Kind


@dataclass
class Visit:
    stop_id: str
    events: list[Event]

    def ticks(self, kind):
        return [event.tick for event in self.events if event.kind is kind]

    @property
    def halt_span(self):
        return elapsed(min(self.ticks(Kind.ARRIVED)), max(self.ticks(Kind.DEPARTED)))

    @property
    def service_span(self):
        opened, closed = self.ticks(Kind.DOOR_OPENED), self.ticks(Kind.DOOR_CLOSED)
        if not opened or not closed:
            return 0
        return elapsed(min(opened), max(closed))

    @property
    def passengers_in(self):
        return len(self.ticks(Kind.STEP_IN))
