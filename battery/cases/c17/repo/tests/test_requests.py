from datetime import UTC, datetime

import pytest

from benches.requests import bench_from

NOW = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)


def test_memory_has_a_default():
    assert bench_from({"course": "stats-101"}, NOW).memory == 2048


def test_other_fields_are_refused():
    with pytest.raises(ValueError, match="gpu"):
        bench_from({"course": "stats-101", "gpu": True}, NOW)
