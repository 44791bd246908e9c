#!/usr/bin/env bash
# Shows a live source with its left half as it is, and its right half denoised.
set -euo pipefail
read -ra source <<<"${SOURCE:-autovideosrc}"
read -ra sink <<<"${SINK:-autovideosink}"
width=${WIDTH:-640} height=${HEIGHT:-480} # scaling smooths noise, so give the source's own size
half=$((width / 2 & ~1)) # I420 is cut at even columns

exec gst-launch-1.0 -e "${source[@]}" ! videoconvert ! videoscale ! \
  "video/x-raw,format=I420,width=$width,height=$height" ! tee name=both \
  both. ! queue ! view.sink_0 \
  both. ! queue ! mgdenoise ! videocrop left="$half" ! view.sink_1 \
  compositor name=view sink_1::xpos="$half" latency=200000000 ! videoconvert ! "${sink[@]}"
