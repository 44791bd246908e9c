#!/usr/bin/env bash
# Shows an RTSP camera, denoised and with arrows, and prints a line when a zone starts or stops moving.
set -euo pipefail
url=${1:?usage: [ZONES=…] [SINK=…] $0 rtsp://HOST/PATH}
zones=${ZONES:-left:0,0,0.5,1;right:0.5,0,1,1}
read -ra sink <<<"${SINK:-autovideosink sync=false}"

# The queue drops decoded frames when the elements fall behind, which bounds the delay.
gst-launch-1.0 -m rtspsrc location="$url" protocols=tcp latency=200 ! application/x-rtp,media=video ! decodebin ! \
  queue leaky=downstream max-size-buffers=2 ! videoconvert ! mgdenoise ! mgflow zones="$zones" output=arrows ! \
  videoconvert ! "${sink[@]}" |
  sed -un 's/.*(element): \(mgflow-motion\)/\1/p'
