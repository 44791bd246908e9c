"""eigenmatch on Fung and Mann's workload beside OpenBLAS, and searching beside OpenCV's matchTemplate."""

import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

from . import elements, footage, machine, report

WIDTH, HEIGHT, COMPONENTS = 640, 480, 48


def train(tool: Path, labels: list[list[footage.Picture]], folder: Path, *flags: str) -> str:
    """Returns the element with a model of those labels."""
    examples, model = Path(tempfile.mkdtemp(dir=folder)), folder / "model.eigen"
    for label, pictures in enumerate(labels):
        (examples / str(label)).mkdir()
        for index, picture in enumerate(pictures):
            cv2.imwrite(str(examples / f"{label}/{index}.png"), picture)
    done = subprocess.run([str(tool), "train", *flags, "-o", str(model), str(examples)], capture_output=True, text=True)
    if done.returncode:
        raise elements.Failure(done.stderr.strip())
    return f"eigenmatch model={model}"


def compare(tool: Path, bandwidth: float) -> str:
    pictures = footage.street((WIDTH, HEIGHT), COMPONENTS + 1)
    with tempfile.TemporaryDirectory() as folder:
        element = train(tool, [pictures], Path(folder), f"--size={WIDTH}x{HEIGHT}", f"--components={COMPONENTS}")
        video = footage.Video("GRAY8", 4 * pictures)
        one, every = (elements.frame_time(f"{element} n-threads={threads}", video) for threads in (1, 0))
    basis = np.random.default_rng(1).random((COMPONENTS, WIDTH * HEIGHT), np.float32)
    picture, repeats = basis[0].copy(), 50
    peer = machine.milliseconds(lambda: [basis @ picture for _ in range(repeats)]) / repeats
    library = "OpenBLAS" if "openblas" in Path("/proc/self/maps").read_text() else "NumPy's BLAS"
    rows = [
        [name, f"{time:.2f}", f"{size / 1e6:.0f}", report.share(size, time, bandwidth)]
        for name, time, size in (
            ("`eigenmatch n-threads=1`", one, int(basis.size)),
            ("`eigenmatch`", every, int(basis.size)),
            (f"{library} sgemv", peer, int(basis.nbytes)),
        )
    ]
    heading = f"## Matching {WIDTH}×{HEIGHT} against {COMPONENTS} eigen-images\n\n"
    return heading + report.table(["Method", "ms", "Basis in MB", "Share of the bandwidth"], rows)


def lettering(text: str) -> footage.Picture:
    """Returns a logo's alpha."""
    alpha = np.zeros((96, 192), np.uint8)
    cv2.putText(alpha, text, (8, 80), cv2.FONT_HERSHEY_DUPLEX, 2.8, (255,), 9, cv2.LINE_AA)
    return alpha


def logo(number: int) -> footage.Picture:
    alpha = lettering(f"TV{number}")
    return np.asarray(np.dstack([np.full_like(alpha, 255)] * 3 + [alpha]), np.uint8)


def compare_search(tool: Path) -> str:
    logos, alpha = [[logo(number)] for number in range(8)], lettering("TV0")
    plain = footage.timed_video((1920, 1080)).lumas()
    branded = footage.Video("GRAY8", [frame.copy() for frame in plain.frames])
    for frame in branded.frames:
        corner = frame[80:176, 1600:1792]
        corner[:] = corner + (255 - corner) * (alpha / 255 * 0.7)
    with tempfile.TemporaryDirectory() as folder:
        one = train(tool, logos[:1], Path(folder), "--search")
        if not elements.play(one, branded, lambda _: None)[-1].get_value("label"):
            raise elements.Failure("eigenmatch did not find the logo")
        times = {
            "`eigenmatch`, all sizes": elements.frame_time(one, plain),
            "The same while it follows a find": elements.frame_time(one, branded),
            "Following alone": elements.frame_time(f"{one} region=0.8,0,1,0.25 min-size=0.07 max-size=0.08", branded),
            "Eight logos, all sizes": elements.frame_time(train(tool, logos, Path(folder), "--search"), plain),
        }
    times["OpenCV matchTemplate, one size"] = machine.milliseconds(
        lambda: cv2.matchTemplate(branded.frames[0], alpha, cv2.TM_CCOEFF_NORMED)
    )
    rows = [[name, f"{time:.1f}"] for name, time in times.items()]
    return "## Searching 1080p for a logo\n\n" + report.table(["Method", "ms"], rows)
