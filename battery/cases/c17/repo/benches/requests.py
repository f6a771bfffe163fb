from benches.model import Bench

RENAMED = {"course": "image", "memory_mb": "memory", "idle_cutoff": "patience"}


def bench_from(body, now):
    extra = body.keys() - RENAMED.keys()
    if extra:
        raise ValueError(f"not a field: {min(extra)}")
    if "course" not in body:
        raise ValueError("course is required")
    return Bench(last_keystroke=now, **{RENAMED[key]: body[key] for key in body})
