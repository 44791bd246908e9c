"""Time against the frame's size and the number of threads, and as a share of the memory's bandwidth."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import denoising, elements, flow, footage, machine, matching, report, warping
from .footage import Video

SIZES = {"360p": (640, 360), "720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}

# The bytes that must move for each pixel of I420, not counting any intermediate result.
FILTER_BYTES = 1.5 * 2  # a frame in and out
HISTORY_BYTES = 1.5 * 2 * 4.25  # a float32 mean and its count for each 16 samples, in and out
HQDN3D_BYTES = 1.5 * 2 * 2  # its 16-bit history, in and out
FLOW_BYTES = 2 + 8  # two lumas in, vectors out
INTERPOLATION_BYTES = 1.5 * 4  # two frames in, and two out
MATCH_BYTES = 1  # the luma in


def element_time(element: str, video: Video, threads: int) -> float:
    return elements.frame_time(f"{element} n-threads={threads}", Video(video.format, video.frames[:12]))


def input_time(element: str, video: Video, threads: int) -> float:
    return warping.input_time(f"{element} n-threads={threads}", video)


def compare(tool: Path, bandwidth: float) -> str:
    with tempfile.TemporaryDirectory() as views, tempfile.TemporaryDirectory() as logos:
        matcher = matching.train(tool, [footage.street((320, 180), 8)], Path(views))
        searcher = matching.train(tool, [[matching.logo(0)]], Path(logos), "--search")
        return measure(matcher, searcher, bandwidth)


def measure(matcher: str, searcher: str, bandwidth: float) -> str:
    methods: list[tuple[str, Callable[[Video, int], float], float]] = [
        (f"`{name}`", partial(element_time, name), FILTER_BYTES + (0 if "temporal=false" in name else HISTORY_BYTES))
        for name in denoising.PRESETS
        if "temporal=false" not in name or "balanced" in name
    ]
    methods.append((denoising.HQDN3D.name, denoising.HQDN3D.frame_time, FILTER_BYTES + HQDN3D_BYTES))
    methods += [(f"`{name}`", partial(element_time, name), FLOW_BYTES) for name in flow.PRESETS]
    methods.append((flow.DIS_MEDIUM.name, flow.DIS_MEDIUM.frame_time, FLOW_BYTES))
    methods += [
        ("`mgstabilize`", partial(input_time, "mgstabilize"), FILTER_BYTES),
        ("`mgframerate`, doubling", partial(input_time, "mgframerate rate=0.5"), INTERPOLATION_BYTES),
        ("`eigenmatch`, a fixed view", partial(element_time, matcher), MATCH_BYTES),
        ("`eigenmatch`, searching", partial(element_time, searcher), MATCH_BYTES),
    ]
    rows = []
    for name, frame_time, pixel_bytes in methods:
        times = {label: frame_time(footage.timed_video(size), machine.CORES) for label, size in SIZES.items()}
        share = report.share(pixel_bytes * 1920 * 1080, times.pop("1080p"), bandwidth)  # the comparisons have that time
        alone = frame_time(footage.timed_video(SIZES["1080p"]), 1)
        rows.append([name, *map(report.number, [*times.values(), alone]), share])
    heading = f"## Milliseconds a frame on {machine.CORES} threads\n\n"
    return heading + report.table(["Method", *times, "1080p on one thread", "Share of the bandwidth at 1080p"], rows)
