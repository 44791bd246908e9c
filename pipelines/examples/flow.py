#!/usr/bin/python3
"""Prints the motion in each frame of a video, from mgflow's vectors as a NumPy array.

GST_PLUGIN_PATH=build pipelines/examples/flow.py clip.mp4
"""

import sys

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def vectors(fields: Gst.Structure) -> NDArray[np.float32]:
    """Returns a copy of the vectors in an MgFlowMeta's fields, indexed by row, column, and u or v."""
    buffer, width, height = (fields.get_value(name) for name in ("vectors", "width", "height"))
    mapped, info = buffer.map(Gst.MapFlags.READ)
    if not mapped:
        raise RuntimeError("the vectors cannot be fetched from the GPU")
    try:
        return np.ndarray((height, width, 2), np.float32, info.data, strides=(fields.get_value("stride"), 8, 4)).copy()
    finally:
        buffer.unmap(info)


def report(buffer: Gst.Buffer) -> None:
    fields = buffer.get_custom_meta("MgFlowMeta").get_structure()
    x, y = fields.get_value("global-x"), fields.get_value("global-y")
    moving = np.linalg.norm(vectors(fields) - (x, y), axis=2) > 1
    print(f"{buffer.pts / Gst.SECOND:.2f} s: the picture moves {x:+.1f}, {y:+.1f}; {moving.mean():.0%} moves otherwise")


def main(path: str) -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "filesrc name=in ! decodebin ! videoconvert ! mgflow grid-size=4 ! fakesink name=out signal-handoffs=true"
    )
    pipeline.get_by_name("in").set_property("location", path)
    pipeline.get_by_name("out").connect("handoff", lambda _sink, buffer, _pad: report(buffer))
    pipeline.set_state(Gst.State.PLAYING)
    end = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if end.type == Gst.MessageType.ERROR:
        sys.exit(f"{path}: {end.parse_error()[0].message}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
