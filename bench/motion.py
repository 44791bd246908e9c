"""mgflow's motion events beside OpenCV's MOG2 and GStreamer's motioncells, on real cameras."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from . import elements, machine, report
from .footage import Picture, Video

Activity = NDArray[np.bool_]  # frames by zones
CLIPS = ("fall", "trees", "rain", "traffic", "highway", "hall")
ROWS, COLUMNS = 3, 4
HOLD = 0.5  # seconds
MIN_AREA = 0.002
ZONES = ";".join(
    f"{r * COLUMNS + c}:{c / COLUMNS},{r / ROWS},{(c + 1) / COLUMNS},{(r + 1) / ROWS}"
    for r in range(ROWS)
    for c in range(COLUMNS)
)
MGFLOW = f'mgflow preset=fast grid-size=8 zones="{ZONES}" lines="road:0,0.6 1,0.6" hold-time={int(HOLD * 1e9)}'
# It takes its caps only with an allocation query, which appsrc does not send. Nothing is converted.
MOTIONCELLS = "videoconvert ! motioncells display=false"


@dataclass
class Clip:
    frames: list[Picture]
    truth: list[Picture]  # 255 where something moves, and above 0 where that is in doubt
    rate: int


def read(path: Path) -> list[Picture]:
    capture, frames = cv2.VideoCapture(str(path)), []
    while (frame := capture.read()[1]) is not None:
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    return frames


def load(data: Path, name: str, every: int) -> Clip:
    frames, masks = read(data / f"cameras/{name}.mp4"), data / f"cameras/{name}.truth.mkv"
    truth = read(masks) if masks.exists() else [np.zeros((12, 16), np.uint8)] * len(frames)
    return Clip(frames[::every], truth[::every], elements.FRAME_RATE // every)


def shares(mask: NDArray[np.bool_], margin: float = 0) -> list[float]:
    """The share of the frame that is set in each zone, widened by a share of the frame's width."""
    height, width = mask.shape
    pad = round(margin * width)
    rows = [slice(max(r * height // ROWS - pad, 0), (r + 1) * height // ROWS + pad) for r in range(ROWS)]
    columns = [slice(max(c * width // COLUMNS - pad, 0), (c + 1) * width // COLUMNS + pad) for c in range(COLUMNS)]
    return [float(mask[r, c].sum()) / mask.size for r in rows for c in columns]


def held(moving: Activity, rate: int) -> Activity:
    return np.array([moving[max(n - int(HOLD * rate), 0) : n + 1].any(axis=0) for n in range(len(moving))])


def mgflow(clip: Clip) -> Activity:
    active = np.zeros((len(clip.frames), ROWS * COLUMNS), np.bool_)
    for message in elements.play(MGFLOW, Video("GRAY8", clip.frames), lambda _: None, clip.rate):
        if message.has_name("mgflow-motion"):
            frame = round(message.get_value("timestamp") * clip.rate / 1e9)
            active[frame:, int(message.get_value("zone"))] = message.get_value("active")
    return active


def mog2_masks(frames: list[Picture], rate: int) -> list[NDArray[np.bool_]]:
    model, specks = cv2.createBackgroundSubtractorMOG2(20 * rate), np.ones((3, 3), np.uint8)
    return [cv2.morphologyEx(model.apply(frame), cv2.MORPH_OPEN, specks) == 255 for frame in frames]


def mog2(clip: Clip) -> Activity:
    return held(np.array([shares(mask) for mask in mog2_masks(clip.frames, clip.rate)]) >= MIN_AREA, clip.rate)


def motioncells(clip: Clip) -> Activity:
    """On its smallest grid that divides into the zones. It names the moving cells as row:column."""
    moving = np.zeros((len(clip.frames), ROWS * COLUMNS), np.bool_)
    video = Video("RGB", [cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) for frame in clip.frames])
    element = f"{MOTIONCELLS} gridx={2 * COLUMNS} gridy={3 * ROWS} postallmotion=true"
    for message in elements.play(element, video, lambda _: None, clip.rate):
        if message.has_field("motion_cells_indices"):
            frame = round((message.get_value("motion") or message.get_value("motion_begin") or 0) * clip.rate / 1e9)
            for cell in message.get_value("motion_cells_indices").split(","):
                row, column = map(int, cell.split(":"))
                moving[min(frame, len(moving) - 1), row // 3 * COLUMNS + column // 2] = True
    return held(moving, clip.rate)


def score(active: Activity, clip: Clip) -> tuple[float, int, int]:
    """Returns the share of the quiet time in which zones were active, the visits that were caught, and all visits."""
    near = np.array([shares(mask > 0, 0.08) for mask in clip.truth]) > 0
    inside = np.array([shares(mask == 255) for mask in clip.truth]) >= 0.005
    start, grace = 2 * clip.rate, max(clip.rate // 5, 2)
    quiet = np.array([~near[n - clip.rate : n + grace + 1].any(axis=0) for n in range(start, len(near))])
    caught = []
    for zone in range(ROWS * COLUMNS):
        for first, end in np.flatnonzero(np.diff(inside[:, zone], prepend=False, append=False)).reshape(-1, 2):
            if first >= start and end - first >= max(0.4 * clip.rate, 3):
                caught.append(active[first : end + grace, zone].any())
    return float(active[start:][quiet].mean()), int(sum(caught)), len(caught)


def mog2_time(video: Video) -> float:
    cv2.setNumThreads(1)
    began = time.perf_counter()
    mog2_masks(video.frames, elements.FRAME_RATE)
    cv2.setNumThreads(machine.CORES)
    return 1e3 * (time.perf_counter() - began) / len(video.frames)


def compare(data: Path) -> str:
    timed = Video("GRAY8", [cv2.resize(f, (640, 360)) for f in read(data / "cameras/highway.mp4")[300:600]])
    colored = Video("RGB", [cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB) for frame in timed.frames])
    methods: dict[str, tuple[Callable[[Clip], Activity], float]] = {
        "`mgflow preset=fast`": (mgflow, elements.frame_time(MGFLOW + " n-threads=1", timed)),
        "OpenCV MOG2": (mog2, machine.best_of(partial(mog2_time, timed))),
        "motioncells": (motioncells, elements.frame_time(MOTIONCELLS, colored)),
    }
    rows = []
    for every in (1, 5):
        clips = [load(data, name, every) for name in CLIPS]
        for name, (method, milliseconds) in methods.items():
            false, caught, visits = zip(*(score(method(clip), clip) for clip in clips), strict=True)
            figures = [f"{share:.1%}" for share in false] + [f"{sum(caught)} of {sum(visits)}"]
            rows.append([name, str(clips[0].rate), *figures, report.number(milliseconds)])
    header = ["Method", "Frames a second", *CLIPS, "Visits caught", "640×360, ms"]
    return "## Motion events: the share of the quiet time with an alarm\n\n" + report.table(header, rows)
