import json

COLUMNS = {
    "stop": "stop_id",
    "standing": "halt_span",
    "dwell": "service_span",
    "boarded": "passengers_in",
}


def record(visit):
    return {public: getattr(visit, private) for public, private in COLUMNS.items()}


def write(visits, stream):
    for visit in visits:
        stream.write(json.dumps(record(visit)) + "\n")
