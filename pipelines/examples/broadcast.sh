#!/usr/bin/env bash
# Takes H.264 and AAC in MPEG-TS over SRT, and sends it on, denoised and with the same sound. It prints cuts and slates.
set -euo pipefail
usage="usage: [BITRATE=KBITS] $0 SLATES.eigen srt://IN srt://OUT"
slates=${1:?$usage} in=${2:?$usage} out=${3:?$usage}

# Seven packets of MPEG-TS fill one of SRT.
gst-launch-1.0 -m srtsrc uri="$in" ! queue ! tsdemux name=in \
  in. ! video/x-h264 ! queue ! h264parse ! avdec_h264 ! queue ! \
  mgdenoise ! mgflow preset=fast grid-size=8 ! eigenmatch model="$slates" ! queue ! \
  videoconvert ! video/x-raw,format=I420 ! \
  x264enc tune=zerolatency speed-preset=veryfast bitrate="${BITRATE:-8000}" key-int-max=25 ! h264parse ! queue ! out. \
  in. ! audio/mpeg ! queue max-size-time=5000000000 max-size-buffers=0 ! aacparse ! out. \
  mpegtsmux name=out alignment=7 ! srtsink uri="$out" wait-for-connection=false sync=false |
  sed -unE 's/.*\(element\): (mgflow-cut|eigenmatch)/\1/p'
