"""mgdenoise, with no setting, on the noise of real cameras and microscopes, beside tuned peers."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from . import denoising, elements, footage, report
from .denoising import Filter, NonLocalMeans
from .footage import Picture, Video

# Each set's title, whether it is in color, and about how strong its noise is, where the tuning starts.
STILLS = {
    "cc": ("Nam", True, 8),
    "polyu": ("PolyU", True, 5),
    "confocal": ("Confocal", False, 8),
    "night": ("Night", False, 24),
}
OURS = ["mgdenoise preset=fast", "mgdenoise", "mgdenoise preset=best"]
STILL_PEERS: list[Filter | NonLocalMeans] = [
    Filter("FFmpeg hqdn3d", lambda luma, chroma: f"hqdn3d={luma}:{chroma}:0.001:0.001", (2.5, 2.5)),
    Filter("FFmpeg fftdnoiz", lambda sigma: f"fftdnoiz={min(sigma, 100)}", (4,)),
    *(peer for peer in denoising.PEERS if peer.name.endswith(("vaguedenoiser", "nlmeans", "dctdnoiz", "bm3d"))),
    NonLocalMeans("OpenCV NL-means", 1, (0.7, 1)),
]
VIDEO_PEERS: list[Filter | NonLocalMeans] = [
    replace(denoising.HQDN3D, guess=(1, 1.5)),  # in the ratio of its defaults
    *(peer for peer in denoising.PEERS if peer.name.endswith(("atadenoise", "3 frames", "5 frames"))),
]
CRF = 23


def read_set(folder: Path, kind: str, color: bool) -> list[Picture]:
    paths = sorted(folder.glob(f"*.{kind}.*"))
    if color:
        return [np.asarray(cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB), np.uint8) for path in paths]
    return [footage.read(path) for path in paths]


def still_scores(folder: Path, color: bool, sigma: float) -> list[float]:
    """Returns the PSNR of the input, of each preset and of each peer."""
    noisy, clean = (
        Video("RGB" if color else "GRAY8", read_set(folder, "noisy", color)),
        read_set(folder, "clean", color),
    )
    ours = [elements.filtered(f"{element} temporal=false", noisy) for element in OURS]
    return [denoising.psnr(frames, clean) for frames in (noisy.frames, *ours)] + [
        denoising.tuned_psnr(peer, noisy, clean, sigma) for peer in STILL_PEERS
    ]


def compare_stills(data: Path) -> str:
    columns = [still_scores(data / "realnoise" / name, color, sigma) for name, (_, color, sigma) in STILLS.items()]
    names = ["None", *(f"`{element}`" for element in OURS), *(peer.name for peer in STILL_PEERS)]
    rows = [[name, *(report.score(column[row], max(column)) for column in columns)] for row, name in enumerate(names)]
    header = ["Method", *(title for title, _, _ in STILLS.values())]
    return "## Real noise in single pictures: PSNR in dB\n\n" + report.table(header, rows)


def rms(values: Picture | footage.Levels) -> float:
    return float(np.sqrt(np.mean(np.square(values, dtype=np.float64))))


class Corridor:
    """A fixed camera's video, whose mean over time is the truth wherever nothing ever moves."""

    def __init__(self, folder: Path) -> None:
        self.video = Video("GRAY8", footage.read_video(folder / "noisy.mkv"))
        self.noisy = np.array(self.video.frames, np.float32)
        self.mean = cv2.imread(str(folder / "mean.png"), cv2.IMREAD_UNCHANGED) / 256
        self.still = footage.read(folder / "still.png") > 0
        self.people = np.array([np.abs(cv2.GaussianBlur(frame - self.mean, (0, 0), 2)) > 15 for frame in self.noisy])

    def change_to_people(self, frames: list[Picture]) -> float:
        return rms((np.array(frames) - self.noisy)[self.people])

    def matched(self, peer: Filter | NonLocalMeans, change: float) -> list[Picture]:
        """Returns a peer's strongest result that changes the people by no more than that."""
        frames, exponent = self.video.frames, 1.5
        for step in (2, 1, 0.5, 0.25, 0.125, 0.0625, 0):
            trial = peer.apply(self.video, [guess * 2**exponent for guess in peer.guess])
            if self.change_to_people(trial) <= change:
                frames, exponent = trial, exponent + step
            else:
                exponent -= step
        return frames

    def results(self) -> Iterator[tuple[str, list[Picture]]]:
        yield "None", self.video.frames
        for element in OURS:
            yield f"`{element}`", elements.filtered(element, self.video)
        yield "FFmpeg hqdn3d, defaults", Filter("", lambda: "hqdn3d", ()).apply(self.video, [])
        change = self.change_to_people(elements.filtered("mgdenoise", self.video))
        for peer in VIDEO_PEERS:
            yield peer.name, self.matched(peer, change)

    def figures(self, frames: list[Picture]) -> list[str]:
        still = np.array(frames, np.float32)[:, self.still]
        flicker = rms(np.diff(still, axis=0)) / rms(np.diff(self.noisy[:, self.still], axis=0))
        psnr = 20 * np.log10(255 / rms(still - self.mean[self.still]))
        size = len(denoising.ffmpeg(Video("GRAY8", frames), "null", "h264", encoder=f"-c:v libx264 -crf {CRF}").stdout)
        return [f"{psnr:.2f}", f"{flicker:.2f}", f"{self.change_to_people(frames):.2f}", f"{size:,}"]


def compare_video(data: Path) -> str:
    corridor = Corridor(data / "realnoise/hall")
    header = ["Method", "PSNR in dB", "Flicker left", "Change to people", f"Bytes at CRF {CRF}"]
    rows = [[name, *corridor.figures(frames)] for name, frames in corridor.results()]
    return "## Real noise in video\n\n" + report.table(header, rows)
