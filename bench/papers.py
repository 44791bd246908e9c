"""Grossauer and Thoman's tables, beside the same measurements here."""

from pathlib import Path

import cv2
import numpy as np

from . import elements, footage, report
from .footage import Video

# Their figures, from a GeForce 8800 GTX.
DEGREES = {"reference-rt": 3.48, "reference": 2.65}
FLOW_TIMES = {255: 33.2, 511: 57.4, 1023: 206.1}
DENOISING_TIMES = {511: 14.2, 1023: 49.8}


def yosemite(preset: str, folder: Path) -> float:
    """Returns the mean angle, in degrees, between the true and the found vectors (u, v, 1)."""
    first, second = footage.read(folder / "yos08.png"), footage.read(folder / "yos09.png")
    fields = elements.vectors(f"mgflow preset={preset}", first, second), cv2.readOpticalFlow(str(folder / "flow09.flo"))
    found, true = (np.dstack([field, np.ones(first.shape)]) for field in fields)
    return float(
        np.degrees(np.arctan2(np.linalg.norm(np.cross(found, true), axis=2), (found * true).sum(axis=2))).mean()
    )


def square(side: int) -> Video:
    return Video("RGBA", footage.with_noise([np.dstack(4 * [p]) for p in footage.street((side, side), 8)], 10))


def compare(data: Path | None) -> str:
    rows = [
        [f"Yosemite, angular error of `{preset}`", f"{theirs}°", f"{yosemite(preset, data / 'flow/yosemite'):.2f}°"]
        for preset, theirs in DEGREES.items()
        if data
    ]
    for element, times in (("mgflow preset=reference-rt", FLOW_TIMES), ("mgdenoise temporal=false", DENOISING_TIMES)):
        for side, theirs in times.items():
            ours = report.number(elements.frame_time(element, square(side)))
            rows.append([f"`{element}`, {side}² RGBA", f"{theirs} ms", f"{ours} ms"])
    return "## Beside Grossauer and Thoman\n\n" + report.table(["Case", "Their GPU", "This CPU"], rows)
