"""Drives the elements as an application does, from appsrc to a sink, on the CPU."""

import time
from collections.abc import Callable
from pathlib import Path

import gi
import numpy as np

from . import machine
from .footage import Field, Picture, Video

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

FRAME_RATE = 25


class Failure(Exception):
    """A measurement cannot be made."""


def load(plugin: Path) -> None:
    Gst.init(None)
    try:
        Gst.Plugin.load_file(str(plugin.resolve()))
    except GLib.Error as error:
        raise Failure(f"{error.message}; run make") from None


def version() -> str:
    return str(Gst.version_string())


def play(
    element: str, video: Video, receive: Callable[[Gst.Buffer], None], rate: int = FRAME_RATE
) -> list[Gst.Structure]:
    """Queues the whole video, and then lets it through the element. Returns that one's messages."""
    if element.startswith(("mg", "eigenmatch")):
        element += " backend=cpu"
    pipeline = Gst.parse_launch(
        f"appsrc name=in format=time max-bytes=0 caps=video/x-raw,format={video.format},width={video.width},"
        f"height={video.height},framerate={rate}/1 ! {element} ! fakesink name=out signal-handoffs=1"
    )
    pipeline.get_by_name("out").connect("handoff", lambda _sink, buffer, _pad: receive(buffer))
    source = pipeline.get_by_name("in")
    for index, frame in enumerate(video.frames):
        buffer = Gst.Buffer.new_wrapped(frame.tobytes())
        buffer.pts, buffer.duration = index * Gst.SECOND // rate, Gst.SECOND // rate
        source.emit("push-buffer", buffer)
    source.emit("end-of-stream")
    pipeline.set_state(Gst.State.PLAYING)
    wanted, messages = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.ELEMENT, []
    while (end := pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)).type == Gst.MessageType.ELEMENT:
        messages.append(end.get_structure().copy())
    pipeline.set_state(Gst.State.NULL)
    if end.type == Gst.MessageType.ERROR:
        raise Failure(f"{element}: {end.parse_error()[0].message}")
    return messages


def frame_time(element: str, video: Video) -> float:
    """Returns the milliseconds a frame, after the first three."""

    def run() -> float:
        arrivals: list[float] = []
        play(element, video, lambda _: arrivals.append(time.perf_counter()))
        return 1e3 * float(np.diff(arrivals[2:]).mean())

    return machine.best_of(run)


def contents(buffer: Gst.Buffer) -> bytes:
    return bytes(buffer.extract_dup(0, buffer.get_size()))


def filtered(element: str, video: Video) -> list[Picture]:
    frames: list[Picture] = []
    shape = video.frames[0].shape
    play(element, video, lambda buffer: frames.append(np.frombuffer(contents(buffer), np.uint8).reshape(shape)))
    return frames


def vectors(element: str, first: Picture, second: Picture) -> Field:
    fields: list[Field] = []

    def receive(buffer: Gst.Buffer) -> None:
        meta = buffer.get_custom_meta("MgFlowMeta").get_structure()
        data, stride = contents(meta.get_value("vectors")), meta.get_value("stride")
        fields.append(np.ndarray((*first.shape, 2), np.float32, data, strides=(stride, 8, 4)))

    play(element, Video("GRAY8", [first, second]), receive)
    return fields[1]
