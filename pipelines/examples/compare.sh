#!/usr/bin/env bash
# Shows a live source with its left half as it is, and its right half denoised.
set -euo pipefail
read -ra source <<<"${SOURCE:-autovideosrc}"
read -ra sink <<<"${SINK:-autovideosink}"

exec gst-launch-1.0 -e "${source[@]}" ! videoconvert ! videoscale ! \
  "video/x-raw,format=I420,width=${WIDTH:-640},height=${HEIGHT:-480}" ! queue ! \
  mgdenoise output=split ! videoconvert ! "${sink[@]}"
