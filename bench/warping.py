"""mgstabilize beside vid.stab and deshake, and mgframerate beside minterpolate."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from . import denoising, elements, footage, machine, report
from .footage import Picture, Video

PRESETS = ("fast", "balanced", "best")


def through_ffmpeg(video: Video, graph: str) -> list[Picture]:
    data = denoising.ffmpeg(video, graph, "rawvideo").stdout
    return list(np.frombuffer(data, np.uint8).reshape(-1, *video.frames[0].shape))


def shake(frames: list[Picture]) -> float:
    """Returns the mean over the frames of the median acceleration of tracked corners, in pixels."""
    medians = []
    for before, now, after in zip(frames, frames[1:], frames[2:], strict=False):
        corners = cv2.goodFeaturesToTrack(now, 300, 0.01, 8)
        back, found_back, _ = cv2.calcOpticalFlowPyrLK(now, before, corners, corners.copy())
        ahead, found_ahead, _ = cv2.calcOpticalFlowPyrLK(now, after, corners, corners.copy())
        medians.append(np.median(np.linalg.norm(back + ahead - 2 * corners, axis=2)[(found_back & found_ahead) > 0]))
    return float(np.mean(medians))


def shaky_clips(data: Path | None) -> list[list[Picture]]:
    if data:
        return [footage.read_video(path) for path in sorted((data / "shaky").glob("*.mp4"))]
    corners = np.random.default_rng(1).integers(0, 12, (60, 2))
    return [[p[y : y + 360, x : x + 640] for p, (x, y) in zip(footage.street((652, 372), 60), corners, strict=True)]]


def compare_stabilizers(data: Path | None) -> str:
    clips, timed = [Video("GRAY8", clip) for clip in shaky_clips(data)], footage.timed_video((1920, 1080))
    rows = [["The input", f"{np.mean([shake(clip.frames) for clip in clips]):.2f}", ""]]
    for options in (*(f"preset={preset}" for preset in PRESETS), "lookahead=0"):
        element = f"mgstabilize {options}"
        left = np.mean([shake(elements.filtered(element, clip)) for clip in clips])
        rows.append([f"`{element}`", f"{left:.2f}", f"{input_time(element, timed):.1f}"])
    with tempfile.TemporaryDirectory() as folder:
        passes = (f"vidstabdetect=result={folder}/t", f"vidstabtransform=input={folder}/t:optzoom=0:zoom=11.1")
        for name, graphs in (("vid.stab, both passes", passes), ("FFmpeg deshake", ("deshake",))):
            left = np.mean([shake([through_ffmpeg(clip, graph) for graph in graphs][-1]) for clip in clips])
            time = sum(denoising.ffmpeg_time(timed, graph, 1, machine.CORES) for graph in graphs)
            rows.append([name, f"{left:.2f}", f"{time:.1f}"])
    return "## Stabilizing\n\n" + report.table(["Method", "Shake in px", "ms at 1080p"], rows)


def input_time(element: str, video: Video) -> float:
    """Returns the milliseconds an input frame of an element that holds frames back."""

    def whole(name: str) -> float:
        return machine.milliseconds(lambda: elements.play(name, video, lambda _: None))

    return (whole(element) - whole("identity")) / len(video.frames)


def compare_interpolators(data: Path | None) -> str:
    clips, timed = footage.clips(data), footage.timed_video((1920, 1080))

    def remade(doubled: list[Picture], clip: list[Picture]) -> str:
        count = (len(clip) - 5) // 2  # minterpolate leaves out the last frames
        errors = np.array(doubled[1::2][:count], float) - clip[1::2][:count]
        return f"{10 * np.log10(255**2 / np.mean(errors**2)):.2f}"

    rows = []
    for preset in PRESETS:
        element = f"mgframerate rate=0.5 preset={preset}"
        scores = [remade(elements.filtered(element, Video("GRAY8", clip[::2])), clip) for clip in clips.values()]
        rows.append([f"`mgframerate preset={preset}`", *scores, f"{input_time(element, timed):.1f}"])
    for name in ("minterpolate", "framerate"):
        scores = [remade(through_ffmpeg(Video("GRAY8", c[::2]), f"{name}=fps=50"), c) for c in clips.values()]
        time = denoising.ffmpeg_time(Video(timed.format, timed.frames[:8]), f"{name}=fps=50", 1, machine.CORES)
        rows.append([f"FFmpeg {name}", *scores, f"{time:.1f}"])
    titles = ["Method", *(f"{name} in dB" for name in clips), "ms at 1080p"]
    return "## Doubling the frame rate\n\n" + report.table(titles, rows)
