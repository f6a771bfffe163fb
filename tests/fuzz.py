"""`make fuzz`: the growth tests alone, for longer and from a new seed, under caps on memory and CPU time."""

import inspect
import os
import resource
import sys
import time

import pytest

MEMORY_BYTES, CPU_SECONDS = 2 * 2**30, 900


class GrowthTestsOnly:
    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if "assert_linear(" in inspect.getsource(item.function)]


def main():
    seed = os.environ.setdefault("FUZZ_SEED", str(int(time.time())))
    os.environ.setdefault("FUZZ_SECONDS", "4")
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    print(f"FUZZ_SEED={seed} repeats this run.", flush=True)
    status = pytest.main(["-q", "--tb=short", *sys.argv[1:]], plugins=[GrowthTestsOnly()])
    used, texts = resource.getrusage(resource.RUSAGE_SELF), sys.modules["tests.support.growth"].tried
    peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{texts:,} texts, {used.ru_utime + used.ru_stime:.0f} s of CPU, {peak:.0f} MB at the peak.")
    return status


if __name__ == "__main__":
    sys.exit(main())
