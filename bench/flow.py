"""mgflow beside OpenCV's dense flow, all with their default settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from . import elements, footage, machine, roads
from .footage import Field, Pair, Picture, Video
from .report import Comparison, Entry

PRESETS = [f"mgflow preset={preset}" for preset in ("fast", "balanced", "best")]


@dataclass
class Peer:
    name: str
    create: Callable[[], Any]

    def vectors(self, first: Picture, second: Picture) -> Field:
        return np.asarray(self.create().calc(first, second, None))

    def frame_time(self, video: Video, threads: int = machine.CORES) -> float:
        cv2.setNumThreads(threads)
        solver, (first, second) = self.create(), video.lumas().frames[:2]
        time = machine.milliseconds(lambda: solver.calc(first, second, None))
        cv2.setNumThreads(machine.CORES)
        return time


DIS_MEDIUM = Peer("OpenCV DIS medium", partial(cv2.DISOpticalFlow_create, cv2.DISOPTICAL_FLOW_PRESET_MEDIUM))
PEERS = [
    Peer("OpenCV DIS ultrafast", partial(cv2.DISOpticalFlow_create, cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)),
    Peer("OpenCV DIS fast", partial(cv2.DISOpticalFlow_create, cv2.DISOPTICAL_FLOW_PRESET_FAST)),
    DIS_MEDIUM,
    Peer("OpenCV Farnebäck", cv2.FarnebackOpticalFlow_create),
    Peer("OpenCV DeepFlow", cv2.optflow.createOptFlow_DeepFlow),
]


def endpoint_error(method: Callable[[Picture, Picture], Field], pairs: list[Pair]) -> float:
    """The mean over the pairs, and in each over all pixels whose truth is known, occluded ones too."""

    def error(pair: Pair) -> float:
        known = (np.abs(pair.truth) < 1e9).all(axis=2)
        return float(np.linalg.norm(method(pair.first, pair.second)[known] - pair.truth[known], axis=1).mean())

    return float(np.mean([error(pair) for pair in pairs]))


def compare(data: Path | None) -> Comparison:
    cases = {"Middlebury": footage.middlebury(data), "KITTI": footage.kitti(data)} if data else {}
    cases |= {"Streets": [roads.drive(seed) for seed in range(10, 18)]} | footage.hard_pairs()
    timed = footage.timed_video((1920, 1080))

    def errors(method: Callable[[Picture, Picture], Field]) -> list[float]:
        return [endpoint_error(method, pairs) for pairs in cases.values()]

    ours = [Entry(name, elements.frame_time(name, timed), errors(partial(elements.vectors, name))) for name in PRESETS]
    peers = [Entry(peer.name, peer.frame_time(timed), errors(peer.vectors)) for peer in PEERS]
    return Comparison("Optical flow", "endpoint error in pixels", list(cases), ours, peers, higher_is_better=False)
