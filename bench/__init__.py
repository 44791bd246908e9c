"""Compares the built plugin with FFmpeg, OpenCV and OpenBLAS. `make bench` runs it."""
