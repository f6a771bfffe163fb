import json

from survey import measures

STATS = {
    "dist": measures.ground_length,
    "vert": measures.gain,
    "top": measures.highest,
}


def write(folder, route_id, points):
    stats = {key: measure(points) for key, measure in STATS.items()}
    (folder / f"{route_id}.json").write_text(json.dumps(stats))
