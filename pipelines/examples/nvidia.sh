#!/usr/bin/env bash
# Denoises H.264 from NVDEC to NVENC, without its sound. The frames stay on the GPU.
set -euo pipefail
usage="usage: $0 IN OUT.mp4"
in=${1:?$usage} out=${2:?$usage}
[[ ! $in -ef $out ]] || { echo "$out is the input; choose another name" >&2 && exit 1; }

# The caps make a copy through the host an error.
exec gst-launch-1.0 -e filesrc location="$in" ! parsebin ! h264parse ! nvh264dec ! 'video/x-raw(memory:CUDAMemory)' ! \
  mgdenoise backend=cuda ! nvh264enc ! h264parse ! mp4mux ! filesink location="$out"
