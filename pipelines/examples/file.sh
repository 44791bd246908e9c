#!/usr/bin/env bash
# Denoises a video into an MP4, without its sound.
set -euo pipefail
usage="usage: $0 IN OUT.mp4"
in=${1:?$usage} out=${2:?$usage}
[[ ! $in -ef $out ]] || { echo "$out is the input; choose another name" >&2 && exit 1; }

# Left alone, x264enc keeps the input's depth and chroma, which few players open.
exec gst-launch-1.0 -e filesrc location="$in" ! decodebin ! videoconvert ! mgdenoise ! \
  videoconvert ! video/x-raw,format=I420 ! x264enc pass=qual quantizer=18 ! mp4mux ! filesink location="$out"
