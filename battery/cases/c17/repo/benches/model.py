from dataclasses import dataclass
from datetime import datetime


@dataclass
class Bench:
    image: str
    last_keystroke: datetime
    memory: int = 2048
    patience: int = 120
    running: bool = True

    def touch(self, now):
        self.last_keystroke = now

    def stop(self):
        self.running = False
