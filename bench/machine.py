"""This machine, and timing on it. Every time is the best of a few runs, which other load can only lengthen."""

import os
import platform
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

CORES = len(os.sched_getaffinity(0))


def best_of(run: Callable[[], float]) -> float:
    """Returns the least result of up to five runs. No new one starts after three seconds."""
    end, results = time.monotonic() + 3, [run()]
    while len(results) < 5 and time.monotonic() < end:
        results.append(run())
    return min(results)


def milliseconds(work: Callable[[], object]) -> float:
    def run() -> float:
        start = time.perf_counter()
        work()
        return 1e3 * (time.perf_counter() - start)

    return best_of(run)


def bandwidth() -> float:
    """Returns the bytes a second, read plus written, of a copy on all cores that no cache can hold."""
    source, target = np.ones((2, CORES, (512 << 20) // CORES), np.uint8)
    with ThreadPoolExecutor(CORES) as threads:
        return 2e3 * int(source.size) / milliseconds(lambda: list(threads.map(np.copyto, target, source)))


def processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()
