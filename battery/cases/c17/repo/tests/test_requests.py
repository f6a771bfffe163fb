from datetime import UTC, datetime

from benches.requests import bench_from

NOW = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)


def test_memory_has_a_default():
    assert bench_from({"course": "stats-101"}, NOW).memory == 2048


def test_the_course_chooses_the_image():
    assert bench_from({"course": "stats-101"}, NOW).image == "stats-101"
