"""mgdenoise, with no tuning, beside FFmpeg's and OpenCV's denoisers, each tuned for each clip against the truth."""

import math
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from . import elements, footage, machine
from .footage import Picture, Video
from .report import Comparison, Entry

SIGMAS = (10, 25)
PRESETS = [f"mgdenoise{mode} preset={p}" for mode in (" temporal=false", "") for p in ("fast", "balanced", "best")]


def ffmpeg_version() -> str:
    return subprocess.run(["ffmpeg", "-version"], capture_output=True, text=True, check=True).stdout.split()[2]


def ffmpeg(
    video: Video, graph: str, muxer: str, *options: str, encoder: str = ""
) -> subprocess.CompletedProcess[bytes]:
    layout = ["-f", "rawvideo", "-pix_fmt", {"GRAY8": "gray", "I420": "yuv420p", "RGB": "rgb24"}[video.format]]
    if video.format == "RGB":  # as mgdenoise does; the filters do worse on red, green and blue
        graph = graph if "rgb24" in graph else f"format=yuvj444p,{graph}"
    with tempfile.NamedTemporaryFile() as raw:
        np.stack(video.frames).tofile(raw.name)
        source = [*layout, "-s", f"{video.width}x{video.height}", "-i", raw.name]
        command = [
            "ffmpeg",
            "-nostdin",
            "-hide_banner",
            *options,
            *source,
            "-vf",
            graph,
            *layout,
            *encoder.split(),
            "-f",
            muxer,
            "-",
        ]
        done = subprocess.run(command, capture_output=True)
    if done.returncode:
        raise elements.Failure(f"ffmpeg -vf {graph}: {done.stderr.decode().strip()}")
    return done


def ffmpeg_time(video: Video, graph: str, passes: int, threads: int) -> float:
    """Returns the milliseconds a frame by FFmpeg's own clock, which leaves out its start."""
    options = ["-benchmark", "-stream_loop", str(passes - 1), "-filter_threads", str(threads)]

    def run() -> float:
        return float(re.findall(rb"rtime=([\d.]+)s", ffmpeg(video, graph, "null", *options).stderr)[-1])

    return 1e3 * machine.best_of(run) / (passes * len(video.frames))


@dataclass
class Filter:
    """One of FFmpeg's. Its graph is a function of its strengths."""

    name: str
    graph: Callable[..., str]
    guess: tuple[float, ...]  # in standard deviations of the noise
    timed_frames: int = 72  # of 1080p, and more of a smaller size

    def apply(self, video: Video, strengths: list[float]) -> list[Picture]:
        out = ffmpeg(video, self.graph(*strengths), "rawvideo").stdout
        return list(np.frombuffer(out, np.uint8).reshape(-1, *video.frames[0].shape))

    def frame_time(self, video: Video, threads: int = machine.CORES) -> float:
        """The time that the filter adds to reading the frames."""
        graph = self.graph(*(SIGMAS[0] * guess for guess in self.guess))
        part = Video(video.format, video.frames[: min(self.timed_frames, 8)])
        passes = math.ceil(self.timed_frames * 1920 * 1080 / (len(part.frames) * video.width * video.height))
        return ffmpeg_time(part, graph, passes, threads) - ffmpeg_time(part, "null", passes, threads)


@dataclass
class NonLocalMeans:
    """OpenCV's, over one frame or over several around it."""

    name: str
    frames: int
    guess: tuple[float, ...] = (1,)

    def one(self, frames: list[Picture], index: int, strength: float, color: float = 0) -> Picture:
        if frames[index].ndim == 3:
            bgr = cv2.fastNlMeansDenoisingColored(frames[index][..., ::-1].copy(), None, strength, color, 5, 11)
            return np.asarray(bgr[..., ::-1], np.uint8)
        reach = min(self.frames // 2, index, len(frames) - 1 - index)
        if not reach:
            return np.asarray(cv2.fastNlMeansDenoising(frames[index], None, strength, 5, 11))
        return np.asarray(cv2.fastNlMeansDenoisingMulti(frames, index, 2 * reach + 1, None, strength, 5, 11))

    def apply(self, video: Video, strengths: list[float]) -> list[Picture]:
        return [self.one(video.frames, index, *strengths) for index in range(len(video.frames))]

    def frame_time(self, video: Video) -> float:
        return machine.milliseconds(lambda: self.one(video.frames[: self.frames], self.frames // 2, SIGMAS[0]))


def adaptive_average(step: float, drift: float) -> str:
    limits = (f"{plane}a={min(step / 255, 0.3)}:{plane}b={min(drift / 255, 5)}" for plane in range(3))
    return f"atadenoise={':'.join(limits)}"


HQDN3D = Filter("FFmpeg hqdn3d", lambda space, time: f"hqdn3d={space}:{space}:{time}:{time}", (2.5, 0.8))
PEERS: list[Filter | NonLocalMeans] = [
    HQDN3D,
    Filter("FFmpeg atadenoise", adaptive_average, (4, 4)),
    Filter("FFmpeg vaguedenoiser", lambda threshold: f"vaguedenoiser={threshold}", (2,), 6),
    Filter("FFmpeg fftdnoiz, 3 frames", lambda sigma: f"fftdnoiz={min(sigma, 100)}:prev=1:next=1", (4,), 4),
    Filter("FFmpeg nlmeans", lambda strength: f"nlmeans={min(max(strength, 1), 30)}", (0.8,), 2),
    Filter("FFmpeg dctdnoiz", lambda sigma: f"format=rgb24,dctdnoiz={sigma}", (1.5,), 1),
    Filter("FFmpeg bm3d", lambda sigma: f"bm3d={sigma}", (4,), 1),
    NonLocalMeans("OpenCV NL-means", 1),
    NonLocalMeans("OpenCV NL-means, 5 frames", 5),
]


def psnr(frames: list[Picture], truths: list[Picture]) -> float:
    return float(np.mean([cv2.PSNR(frame, truth) for frame, truth in zip(frames, truths, strict=True)]))


def tuned_psnr(peer: Filter | NonLocalMeans, noisy: Video, truths: list[Picture], sigma: float) -> float:
    """Climbs along each strength in turn, in ever smaller steps."""
    scores: dict[tuple[float, ...], float] = {}

    def score(factors: tuple[float, ...]) -> float:
        if factors not in scores:
            strengths = [sigma * guess * 2**factor for guess, factor in zip(peer.guess, factors, strict=True)]
            scores[factors] = psnr(peer.apply(noisy, strengths), truths)
        return scores[factors]

    best = (0.0,) * len(peer.guess)
    for step in (0.5, -0.5, 0.25, -0.25, 0.125, -0.125):
        for axis in range(len(best)):
            while score(trial := (*best[:axis], best[axis] + step, *best[axis + 1 :])) > score(best) + 0.002:
                best = trial
    return score(best)


def compare(data: Path | None) -> Comparison:
    cases = {
        f"{name}, σ {sigma}": (Video("GRAY8", footage.with_noise(clip, sigma)), clip, sigma)
        for name, clip in footage.clips(data).items()
        for sigma in SIGMAS
    }
    timed = footage.timed_video((1920, 1080))
    ours = [
        Entry(
            element,
            elements.frame_time(element, timed),
            [psnr(elements.filtered(element, noisy), clip) for noisy, clip, _ in cases.values()],
        )
        for element in PRESETS
    ]
    peers = [Entry(peer.name, peer.frame_time(timed), [tuned_psnr(peer, *c) for c in cases.values()]) for peer in PEERS]
    return Comparison("Denoising", "PSNR in dB", list(cases), ours, peers, higher_is_better=True)
