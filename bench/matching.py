"""eigenmatch on Fung and Mann's workload, beside OpenBLAS doing the projection alone."""

import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

from . import elements, footage, machine, report

WIDTH, HEIGHT, COMPONENTS = 640, 480, 48


def train(tool: Path, pictures: list[footage.Picture], folder: Path) -> Path:
    label, model = folder / "labels/street", folder / "street.eigen"
    label.mkdir(parents=True)
    for index, picture in enumerate(pictures):
        cv2.imwrite(str(label / f"{index}.png"), picture)
    flags = ["--size", f"{WIDTH}x{HEIGHT}", "--components", str(COMPONENTS), "-o", str(model)]
    done = subprocess.run([str(tool), "train", *flags, str(label.parent)], capture_output=True, text=True)
    if done.returncode:
        raise elements.Failure(done.stderr.strip())
    return model


def compare(tool: Path, bandwidth: float) -> str:
    pictures = footage.street((WIDTH, HEIGHT), COMPONENTS + 1)
    with tempfile.TemporaryDirectory() as folder:
        element, video = f"eigenmatch model={train(tool, pictures, Path(folder))}", footage.Video("GRAY8", 4 * pictures)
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
