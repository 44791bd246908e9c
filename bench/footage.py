"""Footage: synthetic scenes whose motion is known exactly, and the public data."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Levels = NDArray[np.float32]
Field = NDArray[np.float32]  # rows, columns, u and v
Size = tuple[int, int]  # width and height


@dataclass
class Video:
    """Frames whose rows need no padding. I420 has its chroma in further rows."""

    format: Literal["GRAY8", "I420", "RGB", "RGBA"]
    frames: list[Picture]

    @property
    def width(self) -> int:
        return int(self.frames[0].shape[1])

    @property
    def height(self) -> int:
        rows = int(self.frames[0].shape[0])
        return rows * 2 // 3 if self.format == "I420" else rows

    def lumas(self) -> "Video":
        return Video("GRAY8", [frame[: self.height] for frame in self.frames])


@dataclass
class Pair:
    first: Picture
    second: Picture
    truth: Field  # not finite, or above 1e9, where it is unknown


def to_picture(levels: Levels) -> Picture:
    return np.asarray(np.rint(levels).clip(0, 255), np.uint8)


def with_noise(pictures: list[Picture], sigma: float) -> list[Picture]:
    random = np.random.default_rng(7)
    return [to_picture(p + sigma * random.standard_normal(p.shape, np.float32)) for p in pictures]


@cache
def leaves(seed: int) -> Levels:
    """A texture of fallen discs of every size, whose edges and spectrum resemble a photograph's."""
    side, random = 1024, np.random.default_rng(seed)
    canvas = np.full((side, side), 128, np.uint8)
    for radius in np.minimum(4 / np.sqrt(random.uniform(0, 1, 9000)), 200):
        x, y = random.integers(0, side, 2).tolist()
        cv2.circle(canvas, (x, y), int(radius), int(random.integers(30, 226)), cv2.FILLED, cv2.LINE_AA)
    grain = cv2.GaussianBlur(random.standard_normal((side, side), np.float32), (0, 0), 2)
    return np.asarray(cv2.GaussianBlur(canvas.astype(np.float32), (0, 0), 0.8) + 25 * grain, np.float32)


@dataclass
class Layer:
    """A textured ellipse, or with no radii the background. In each frame it shifts, turns and grows."""

    center: complex
    shift: complex
    degrees: float = 0
    zoom: float = 1
    radii: tuple[float, float] | None = None

    def turn(self) -> complex:
        return self.zoom * complex(np.exp(1j * np.radians(self.degrees)))


@dataclass
class Scene:
    size: Size
    layers: list[Layer]  # from the back
    shutter: float = 0  # the share of a frame's time that blurs it
    sigma: float = 1

    def draw(self, time: float) -> tuple[Levels, Field]:
        """Returns the brightness, and the motion to one frame later."""
        width, height = self.size
        places = (np.arange(width) + 1j * np.arange(height)[:, None]).astype(np.complex64)
        levels, motion = np.zeros(places.shape, np.float32), np.zeros_like(places)
        for index, layer in enumerate(self.layers):
            offset = places - (layer.center + time * layer.shift)
            own = offset / layer.turn() ** time
            cover = np.ones_like(levels)
            if layer.radii:
                distance = np.hypot(own.real / layer.radii[0], own.imag / layer.radii[1])
                cover = np.clip((1 - distance) * min(layer.radii) + 0.5, 0, 1)
            x, y = own.real + 512, own.imag + 512
            levels += cover * (cv2.remap(leaves(index), x, y, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT) - levels)
            motion = np.where(cover > 0.5, layer.shift + offset * (layer.turn() - 1), motion)
        return levels, np.dstack([motion.real, motion.imag])

    def frame(self, time: int) -> Picture:
        moments = np.linspace(-self.shutter / 2, self.shutter / 2, 15 if self.shutter else 1)
        return to_picture(np.mean([self.draw(time + float(moment))[0] for moment in moments], axis=0))

    def pair(self) -> Pair:
        first, second = with_noise([self.frame(0), self.frame(1)], self.sigma)
        return Pair(first, second, self.draw(0)[1])


def crowd(size: Size, seed: int, count: int, radius: float, speed: float) -> list[Layer]:
    """Objects of about that radius that move at up to that speed, in pixels."""
    random = np.random.default_rng(seed)
    return [
        Layer(
            center=complex(*random.uniform(0.15, 0.85, 2) * size),
            shift=speed * random.uniform(0.3, 1) * complex(np.exp(2j * np.pi * random.uniform())),
            degrees=speed * random.uniform(-0.1, 0.1),
            radii=(radius * random.uniform(0.6, 1.4), radius * random.uniform(0.6, 1.4)),
        )
        for _ in range(count)
    ]


def sticks(size: Size, seed: int) -> list[Layer]:
    """Long objects of 4 to 14 pixels across, upright and lying by turns."""
    random, layers = np.random.default_rng(seed), crowd(size, seed, 14, 1, 10)
    for index, layer in enumerate(layers):
        short, long = random.uniform(2, 7), random.uniform(80, 200)
        layer.radii = (short, long) if index % 2 else (long, short)
    return layers


def hard_pairs() -> dict[str, list[Pair]]:
    """Three 1024×576 pairs of each kind that troubles flow."""
    size, middle = (1024, 576), 512 + 288j

    def scenes(seed: int) -> dict[str, Scene]:
        return {
            "Large motion": Scene(size, [Layer(middle, 35 - 9j, 1, 1.03), *crowd(size, seed, 3, 110, 45)]),
            "Occlusion": Scene(size, [Layer(middle, -3 + 1j), *crowd(size, seed, 14, 45, 22)]),
            "Blur": Scene(size, [Layer(middle, 12 + 4j), *crowd(size, seed, 4, 90, 24)], shutter=0.7),
            "Noise": Scene(size, [Layer(middle, 4 - 2j, 0.3), *crowd(size, seed, 4, 90, 10)], sigma=15),
            "Thin": Scene(size, [Layer(middle, 2 + 1j, 0.1, 1.01), *sticks(size, seed)]),
        }

    return {kind: [scenes(seed)[kind].pair() for seed in range(3)] for kind in scenes(0)}


def street(size: Size, count: int) -> list[Picture]:
    """A slow pan over a few moving objects."""
    layers = [Layer(complex(*size) / 2, 1.3 - 0.4j, 0.02), *crowd(size, 0, 4, size[1] / 7, size[1] / 100)]
    return [Scene(size, layers).frame(time) for time in range(count)]


@cache
def timed_video(size: Size) -> Video:
    """What all timings run on: the street back and forth, in I420, with noise of standard deviation 10."""
    gray = np.full((size[1] // 2, size[0]), 128, np.uint8)
    clip = street(size, 5)
    return Video("I420", with_noise([np.vstack([luma, gray]) for luma in 3 * (clip + clip[-2:0:-1])], 10))


def read(path: Path) -> Picture:
    return np.asarray(cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2GRAY), np.uint8)


def read_video(path: Path) -> list[Picture]:
    capture, frames = cv2.VideoCapture(str(path)), []
    while (frame := capture.read()[1]) is not None:
        frames.append(np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), np.uint8))
    return frames


def clips(data: Path | None) -> dict[str, list[Picture]]:
    """The public clips, or else a synthetic one of their size."""
    if not data:
        return {"street": street((352, 288), 20)}
    return {clip.name: [read(p) for p in sorted(clip.glob("*.png"))] for clip in sorted((data / "clips").iterdir())}


def middlebury(data: Path) -> list[Pair]:
    return [
        Pair(
            read(folder / "frame10.png"), read(folder / "frame11.png"), cv2.readOpticalFlow(str(folder / "flow10.flo"))
        )
        for folder in sorted((data / "flow/middlebury").iterdir())
    ]


def kitti(data: Path) -> list[Pair]:
    def pair(folder: Path) -> Pair:
        coded = cv2.imread(str(folder / "flow10.png"), cv2.IMREAD_UNCHANGED)  # known, v and u, in 64ths from 2^15
        truth = np.where(coded[..., :1] > 0, coded[..., [2, 1]] / 64 - 512, np.inf).astype(np.float32)
        unpadded = np.s_[:, : truth.shape[1] // 4 * 4]
        first, second = (read(folder / name)[unpadded].copy() for name in ("frame10.png", "frame11.png"))
        return Pair(first, second, truth[unpadded])

    return [pair(folder) for folder in sorted((data / "flow/kitti").iterdir())]
