#!/usr/bin/env bash
# Prints a line when a slate or a logo comes or goes: the detector, the time in nanoseconds, and the label, if any.
# Each folder in slates/ and logos/ is a label, with pictures of whole frames:
#   mgvision train -o slates.eigen slates
#   mgvision train -o logos.eigen --region 0.8,0,1,0.2 logos
set -euo pipefail
usage="usage: $0 SLATES.eigen LOGOS.eigen URI"
slates=${1:?$usage} logos=${2:?$usage} uri=${3:?$usage}

gst-launch-1.0 -m uridecodebin uri="$uri" ! videoconvert ! \
  eigenmatch name=slate model="$slates" ! eigenmatch name=logo model="$logos" ! fakesink |
  sed -unE 's/.*"(slate|logo)" \(element\).* stream-time=\(guint64\)([0-9]+).* label=\(string\)(.*), nearest=.*/\1 \2 \3/p'
