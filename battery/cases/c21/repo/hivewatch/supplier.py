import json
from urllib.request import urlopen

from hivewatch.readings import Reading

BASE = "https://sensors.example.com/v2"


def parse(hive_id, payload):
    return Reading(
        hive_id=hive_id,
        taken_at=payload["ts"],
        weight_kg=payload["w"] / 1000,
        brood_celsius=payload["t"] / 10,
        index=payload.get("x"),
    )


def fetch(hive_id):
    with urlopen(f"{BASE}/devices/{hive_id}/latest", timeout=20) as reply:
        return parse(hive_id, json.load(reply))
