"""Streets seen from a moving camera, cast as rays: slanted, plain, repeating and glossy surfaces, and thin poles."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from .footage import Levels, Pair, Size, leaves, to_picture, with_noise

Points = NDArray[np.float32]  # x to the right, y down and z ahead, in metres, along the last axis
HEIGHT, FAR = 1.6, 90.0


@dataclass
class Surface:
    """A rectangle along the axes, between two corners."""

    low: tuple[float, float, float]
    high: tuple[float, float, float]
    texture: Levels
    texels: float  # a metre
    gloss: float = 0  # the share of its brightness that is a mirror's

    def axis(self) -> int:
        return int(np.argmin(np.subtract(self.high, self.low)))


def look_up(texture: Levels, x: Levels, y: Levels) -> Levels:
    """Samples a texture without aliasing, from the two nearest of its halvings."""
    step = np.maximum(np.hypot(*np.gradient(x)), np.hypot(*np.gradient(y)))
    level, levels = np.clip(np.log2(step + 1e-6) - 0.5, 0, 6), np.zeros_like(x)
    for k in range(7):
        here = cv2.remap(texture, x / 2**k, y / 2**k, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        levels += np.maximum(1 - np.abs(level - k), 0) * here
        texture = cv2.pyrDown(texture)
    return levels


def surfaces(random: np.random.Generator, textures: Callable[[int], Levels]) -> list[Surface]:
    def paint(contrast: float, period: int = 0) -> Levels:
        texture = textures(int(random.integers(8)))
        if period:
            texture = np.tile(texture[:period, :period], (16, 16))
        return np.asarray((texture - texture.mean()) * contrast + random.uniform(50, 170), np.float32)

    left, right = -random.uniform(5, 12), random.uniform(5, 12)
    found = [
        Surface((-FAR, HEIGHT, 0), (FAR, HEIGHT, FAR), paint(random.uniform(0.06, 0.3)), 120),
        Surface((left, -12, 0), (left, HEIGHT, FAR), paint(random.uniform(0.1, 0.9)), 50),
        Surface((right, -12, 0), (right, HEIGHT, FAR), paint(random.uniform(0.3, 0.9), 48), 40),
        Surface((-FAR, -FAR, FAR - 5), (FAR, HEIGHT, FAR - 5), paint(0.6), 8),
    ]
    for side in (-1, 1, -1, 1):
        x, z, gloss = side * random.uniform(2.2, 3.5), random.uniform(5, 25), random.uniform(0, 0.2)
        near, far = sorted((x, x + side * 1.7))
        body = paint(random.uniform(0.15, 0.7))
        found.append(Surface((x, 0.2, z), (x, HEIGHT, z + 4), body, 60, gloss))
        found.append(Surface((near, 0.2, z), (far, HEIGHT, z), body, 60, gloss))
        x, z = side * random.uniform(2, 5), random.uniform(7, 25)
        found.append(Surface((x, -3, z), (x + 0.12, HEIGHT, z), paint(0.4), 60))
    return found


def view(street: list[Surface], eye: Points, rays: Points, mirrored: Levels) -> tuple[Levels, Points]:
    """Returns the brightness along each ray, and where it ends."""
    depth, levels = np.full(rays.shape[:2], 1e3, np.float32), np.full(rays.shape[:2], 230, np.float32)
    for s in street:
        axis = s.axis()
        a, b = (k for k in (2, 0, 1) if k != axis)
        reach = np.clip((s.low[axis] - eye[axis]) / (rays[..., axis] + 1e-9), 0, 1e3)
        x, y = eye[a] + reach * rays[..., a], eye[b] + reach * rays[..., b]
        hit = (reach > 0) & (reach < depth) & (x >= s.low[a]) & (x <= s.high[a]) & (y >= s.low[b]) & (y <= s.high[b])
        own = look_up(s.texture, x * s.texels, y * s.texels)
        depth, levels = np.where(hit, reach, depth), np.where(hit, own + s.gloss * (mirrored - own), levels)
    return levels, eye + depth[..., None] * rays


def drive(seed: int, size: Size = (1024, 384), textures: Callable[[int], Levels] = leaves) -> Pair:
    """One step ahead, with a slight turn and a change of exposure. What leaves the frame counts too."""
    random, (width, height) = np.random.default_rng(seed), size
    street, focal = surfaces(random, textures), 0.58 * width
    step = np.array([random.normal(0, 0.03), random.normal(0, 0.01), random.uniform(0.2, 0.9)], np.float32)
    turn = cv2.Rodrigues(random.normal(0, (0.003, 0.012, 0.002)))[0].astype(np.float32)
    x, y = np.meshgrid((np.arange(2 * width) + 0.5 - width) / 2, (np.arange(2 * height) + 0.5 - height) / 2)
    rays = np.dstack([x / focal, y / focal, np.ones_like(x)]).astype(np.float32)

    def shoot(eye: Points, rays: Points) -> tuple[Levels, Points]:
        mirrored = look_up(textures(0), 200 * rays[..., 0] / rays[..., 2], 200 * rays[..., 1] / rays[..., 2])
        levels, points = view(street, eye, rays, mirrored)
        return cv2.resize(cv2.GaussianBlur(levels, (0, 0), 0.9), size, interpolation=cv2.INTER_AREA), points

    (first, points), (second, _) = shoot(np.zeros(3, np.float32), rays), shoot(step, rays @ turn.T)
    seen = (points - step) @ turn
    motion = focal * seen[..., :2] / seen[..., 2:] - np.dstack([x, y])
    pictures = with_noise([to_picture(first), to_picture(second * random.uniform(0.92, 1.08))], 1.5)
    return Pair(pictures[0], pictures[1], np.asarray(motion[::2, ::2], np.float32))
