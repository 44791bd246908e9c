"""Runs the comparisons, prints them as Markdown, and plots quality against time."""

import argparse
import os
import sys
from pathlib import Path

import cv2

from . import denoising, elements, flow, machine, matching, motion, papers, realnoise, report, scaling, warping

PARTS = ("real", "denoise", "flow", "motion", "stabilize", "framerate", "match", "scaling", "papers")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; may be repeated")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the folder with the plugin and the tool")
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="receives results.md and plot.png")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("MGVISION_DATA") or None,
        help="the public data, which adds to the synthetic footage (default: $MGVISION_DATA)",
    )
    options = parser.parse_args()
    folders = ("cameras", "clips", "flow/kitti", "flow/middlebury", "flow/yosemite", "realnoise", "shaky")
    for folder in folders if options.data else ():
        if not (options.data / folder).is_dir():
            parser.error(f"{options.data} has no folder {folder}")
    return options


def main() -> None:
    options = arguments()
    parts = options.only or PARTS
    elements.load(options.build / "libgstmgvision.so")
    options.out.mkdir(parents=True, exist_ok=True)
    bandwidth = machine.bandwidth()
    sections: list[str] = []
    comparisons: list[report.Comparison] = []

    def show(section: str) -> None:
        sections.append(section)
        print(section, end="\n\n", flush=True)

    show(
        f"{machine.processor()}, {machine.CORES} cores, copying {bandwidth / 1e9:.1f} GB/s (read plus written); "
        f"{elements.version()}, FFmpeg {denoising.ffmpeg_version()}, OpenCV {cv2.__version__}."
    )
    if "real" in parts and options.data:
        show(realnoise.compare_stills(options.data))
        show(realnoise.compare_video(options.data))
    elif "real" in parts:
        show("Real noise is left out, since MGVISION_DATA names no folder of public data.")
    for name, compare in (("denoise", denoising.compare), ("flow", flow.compare)):
        if name in parts:
            comparisons.append(compare(options.data))
            show(comparisons[-1].markdown())
    if "motion" in parts:
        show(motion.compare(options.data) if options.data else "Motion events are left out, for want of public data.")
    for name, measure in (("stabilize", warping.compare_stabilizers), ("framerate", warping.compare_interpolators)):
        if name in parts:
            show(measure(options.data))
    if "match" in parts:
        show(matching.compare(options.build / "mgvision", bandwidth))
        show(matching.compare_search(options.build / "mgvision"))
    if "scaling" in parts:
        show(scaling.compare(options.build / "mgvision", bandwidth))
    if "papers" in parts:
        show(papers.compare(options.data))
    (options.out / "results.md").write_text("\n\n".join(sections) + "\n")
    if comparisons:
        report.plot(comparisons, options.out / "plot.png")


if __name__ == "__main__":
    try:
        main()
    except elements.Failure as failure:
        sys.exit(f"bench: {failure}")
